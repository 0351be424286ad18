"""Our Orange learners: Committee, Preprocess in CV and Choose in CV."""
