"""The derivation graph: which block rests on which."""

from __future__ import annotations

import networkx as nx

from bnd.elaborate.model import Project


def derivation_graph(project: Project) -> nx.DiGraph:
    """The nodes are the project's blocks, with their `name` and `keyword`. An edge runs from a block to one
    that rests on it, and its `role` is "path" or "use". There is no cycle.
    """
    graph = nx.DiGraph()
    for block in project.blocks:
        graph.add_node(block, name=block.name, keyword=block.keyword)
        graph.add_edges_from(((used, block) for used in block.uses), role="use")
        graph.add_edges_from(((step, block) for step in block.path), role="path")
    return graph
