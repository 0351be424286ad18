"""One classifier's result in words: what it misses, and whether it beats chance."""

from ..core.messages import amount
from .confusion import Confusion
from .figures import Estimate, Ratio
from .metrics import METRICS

# What a coin toss scores.
AUC_OF_CHANCE = 0.5
# A model that errs most on a class so many times the rarest has made a trade. By judgement.
RATIO_OF_A_COMMON_CLASS = 2


def verdict_on_classifier(auc: Estimate, confusion: Confusion) -> list[str]:
    """Where it beats chance, a class that is mostly missed comes first: accuracy hides that."""
    beats_chance, score = auc.low > AUC_OF_CHANCE, auc.text(METRICS["auc"].text)
    chance = "It beats chance" if beats_chance else "It cannot be told from chance"
    if auc.high < AUC_OF_CHANCE:
        chance = "It does worse than chance"
    chance += f": its AUC is {score}, where guessing gives {AUC_OF_CHANCE:.2f}."
    recalls = {code: each for code, each in enumerate(confusion.recalls) if each.whole}
    code = min(recalls, key=lambda code: recalls[code].part / recalls[code].whole)
    name, caught = confusion.classes[code], recalls[code]
    if caught.part == caught.whole:
        return [f"{chance} It misses no sample."]
    missed, refused = Ratio(caught.whole - caught.part, caught.whole), confusion.counts[code, -1]
    misses = f"{missed}" + (f", of which it refuses {amount(refused)}" if refused else "")
    rarest = min(recalls, key=lambda code: recalls[code].whole)
    if beats_chance and caught.whole >= RATIO_OF_A_COMMON_CLASS * recalls[rarest].whole:
        trade = f"It catches {recalls[rarest]} of the rare class '{confusion.classes[rarest]}'."
        return [f"{trade} The class that it misses most is '{name}': {misses}.", chance]
    if 2 * missed.part <= missed.whole:
        return [f"{chance} The class that it misses most is '{name}': {misses}."]
    advice = ""
    if beats_chance and 2 * refused < missed.part and code == rarest:
        advice = f" To catch more of '{name}', put Threshold in CV after the learner."
    mostly = (
        f"It misses most of the class '{name}': {misses}. Its accuracy is "
        f"{confusion.correct.percent}, and always guessing the commonest class gives "
        f"{confusion.majority.percent}."
    )
    return [mostly, chance + advice] if beats_chance else [chance, mostly]
