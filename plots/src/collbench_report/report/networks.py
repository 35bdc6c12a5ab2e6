"""The figures of networks, and what is said about them."""

from collections.abc import Sequence
from functools import partial

from collbench_report.analysis.cells import Cell
from collbench_report.case import CLUSTER_SETTINGS, describe
from collbench_report.figures.canvas import Heading
from collbench_report.figures.network import draw_network
from collbench_report.files.metadata import Launch
from collbench_report.files.networks import Network
from collbench_report.report.render import Drawing
from collbench_report.text import counted

NO_TREE = "the calibration fits no tree of links, so there is no lower bound"
_ORIGINS = {
    "calibrated": "calibrated",
    "file": "read from a file",
    "cluster": "from the cluster's description",
    "extrapolated": "extrapolated",
    "throttled": "as throttled",
    "nominal": "assumed",
}


def origin_text(network: Network) -> str:
    return f"network {_ORIGINS.get(network.origin, network.origin)}"


def network_drawing(network: Network, source: str, setting: str = "") -> Drawing:
    racks = counted(len(network.uplinks), "rack")
    shape = f"in {racks}" if network.uplinks else "on one switch"
    title = f"network: {counted(len(network.node_links), 'node')} {shape}"
    tag = " · ".join(filter(None, (setting, counted(network.ranks, "rank"))))
    doubt = "" if network.fits_a_tree else ", but the calibration fits no tree, so this is a guess"
    heading = Heading(title, source, f"{tag} · {origin_text(network)}{doubt}", tag)
    draw = partial(draw_network, network=network)
    return Drawing("network", heading, draw, 1 if network.uplinks else 2)


def network_drawings(launches: Sequence[Launch], cells: Sequence[Cell]) -> list[Drawing]:
    """Launches on one cluster each calibrate it a little differently, and the last one is drawn."""
    case_of = {cell.launch_id: cell.case for cell in cells}
    latest = {}
    for launch in launches:
        if case := case_of.get(launch.launch_id):
            setting = describe(case, ("cluster", "library", *CLUSTER_SETTINGS))
            for network in launch.networks:
                drawing = network_drawing(network, case.source, setting)
                parents = tuple(link.parent for link in network.links)
                latest[drawing.heading, parents, setting or launch.results_file] = drawing
    return list(latest.values())


def missing_bounds(launches: Sequence[Launch], cells: Sequence[Cell]) -> list[str]:
    """Why results have no bound. A testbed's true rates give one whatever was calibrated."""
    unbounded = {cell.launch_id for cell in cells} - {c.launch_id for c in cells if c.bound_us}
    files = [
        launch.results_file
        for launch in launches
        if launch.launch_id in unbounded and not all(n.fits_a_tree for n in launch.networks)
    ]
    return [f"In {name}, {NO_TREE}." for name in dict.fromkeys(files)]
