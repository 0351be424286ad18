"""Reading a saved workflow that may be anyone's, from any disk and any Orange since 2018."""
