"""`collbench-report explain`: one schedule's shape and timeline, and the links that it loads."""

from functools import partial

from collbench_report.analysis.topology import derive_tree, edge_bytes
from collbench_report.case import describe
from collbench_report.figures.canvas import Heading
from collbench_report.figures.link_loads import LoadedCall, draw_link_loads
from collbench_report.figures.timeline import draw_timeline
from collbench_report.figures.tree import draw_topology
from collbench_report.files.schedules import Explanation
from collbench_report.report.networks import NO_TREE, network_drawing
from collbench_report.report.render import Drawing
from collbench_report.text import format_time


def explain_figures(explanation: Explanation) -> list[Drawing]:
    case, root = explanation.case, explanation.root
    facts = [describe(case), "" if root is None else f"root {root}", explanation.detail]
    if explanation.predicted_us is not None:
        facts.append(f"takes {format_time(explanation.predicted_us)}")
    network = explanation.network
    if network and not network.fits_a_tree:
        facts.append(NO_TREE)

    def heading(subject: str) -> Heading:
        title = f"{case.collective}: {subject} of {explanation.variant}"
        return Heading(title, case.source, " · ".join(filter(None, facts)))

    edges = edge_bytes(explanation.messages)
    tree = derive_tree(edges, case.ranks, root)
    shape = partial(draw_topology, tree=tree, edges=edges, speeds=explanation.speeds)
    versions = {"planned": explanation.messages}
    ports = partial(
        draw_timeline, ranks=case.ranks, versions=versions, bound_us=explanation.bound_us
    )
    drawings = [
        Drawing(case.collective, heading("tree" if tree else "message graph"), shape),
        Drawing(case.collective, heading("timeline"), ports),
    ]
    if network:
        call = LoadedCall(explanation.variant, network, explanation.predicted_us or 0)
        loads = partial(draw_link_loads, calls=[call], bound_us=explanation.bound_us)
        drawings += [
            network_drawing(network, case.source),
            Drawing(case.collective, heading("link loads"), loads),
        ]
    return drawings
