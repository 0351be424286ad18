"""Writing workflows as students hand them in, with settings that need not suit any widget."""

import base64
import pickle
import re
from itertools import pairwise
from xml.etree.ElementTree import Element, ElementTree, SubElement

from orangewidget.utils.filedialogs import RecentPath

from tests.checks.twins import WIDGETS
from tools.workflows import widget_named


def file_named(path, **fields):
    saved = RecentPath(f"C:/Users/student/{path}", "basedir", path, **fields)
    return {"recent_paths": [saved], "source": 0, "__version__": 1}


OWN = {
    "File": ("File", file_named("noise.tab")),
    "Fresh": ("File", file_named("fresh.tab")),
    "Missing": ("File", file_named("missing.tab")),
    "Table": ("Data Table", {}),
    "Replace": ("Data Sampler", {"sampling_type": 1, "replacement": True, "sampleSizeNumber": 99}),
    "Stratified": ("Data Sampler", {"stratify": True, "use_seed": False}),
    "Load": ("Load Model", {}),
    "Datasets": ("Datasets", {"selected_id": "core/iris.tab"}),
    "Guide": ("Lesson Guide", {}),
    "Import": ("CSV File Import", {}),
    "Join": ("Concatenate", {}),
}
ADD_ON = "orangecontrib.text.widgets.owpreprocess.OWPreprocess"


def hand_in(path, text, **settings):
    """Chains of titles, as in `twins`, but with ports by their names: `Title.Output > Input:Title`.

    `settings` add to a title's own; bytes stand for its whole pickle.
    """
    root, titles = Element("scheme", version="2.0"), []
    nodes, links, stored = (SubElement(root, tag) for tag in ("nodes", "links", "node_properties"))

    def place_of(title):
        if title not in titles:
            titles.append(title)
            name, own = (WIDGETS | OWN).get(title.split()[0], (None, {}))
            description, kind, _ = widget_named(name) if name else (None, None, None)
            qualified = description.qualified_name if name else ADD_ON
            place = str(len(titles) - 1)
            SubElement(
                nodes, "node", id=place, title=title, qualified_name=qualified, position="(0, 0)"
            )
            extra = settings.get(title, {})
            if not isinstance(extra, bytes):
                extra = pickle.dumps(
                    {"__version__": kind.settings_version if name else 1} | own | extra
                )
            cell = SubElement(stored, "properties", node_id=place, format="pickle")
            cell.text = base64.b64encode(extra).decode()
        return str(titles.index(title))

    for chain in text.split(";"):
        stops = [
            re.fullmatch(r"(?:([\w ]+):)?([^.]+)(?:\.([\w ]+))?(!)?", stop.strip())
            for stop in chain.split(">")
        ]
        place_of(stops[0][2])
        for source, sink in pairwise(stops):
            output = source[3] or "Data"
            port = sink[1] or {"Model": "Predictors", "Learner": "Learner"}.get(output, "Data")
            SubElement(
                links,
                "link",
                source_node_id=place_of(source[2]),
                sink_node_id=place_of(sink[2]),
                source_channel=output,
                sink_channel=port,
                enabled="false" if source[4] else "true",
            )
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(path, encoding="utf-8")
    return path
