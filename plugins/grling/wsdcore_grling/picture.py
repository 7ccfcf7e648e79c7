"""The search from independence, step by step, and the chosen model: Figures 1 and 2."""

from pathlib import Path
from typing import Any

import networkx as nx

from wsdcore.experiments import plots
from wsdcore_grling.classifier import Classifier
from wsdcore_grling.decomposable import SENSE

PER_ROW = 4


def draw(classifier: Classifier, path: str | Path) -> None:
    word, steps = classifier.senses[0].word, classifier.first_k
    names = [word, *classifier.features.names[1:]]
    places = nx.circular_layout(range(1, len(names))) | {SENSE: (0.07, 0.03)}
    rows = -(-len(steps) // PER_ROW)
    with plots.figure(path, 12, 7 + 2.7 * rows) as drawing:
        grid = drawing.add_gridspec(rows + 1, PER_ROW, height_ratios=[2.7] * rows + [7])
        for i, (graph, edge) in enumerate(
            zip(steps, classifier.search.from_independence, strict=True)
        ):
            axes = drawing.add_subplot(grid[divmod(i, PER_ROW)])
            used = graph.subgraph(node for node in graph if graph.degree[node] or node == SENSE)
            _draw(axes, used, places, names, [edge], 6.5)
            axes.set_title(f"{i + 1}. {names[edge[0]]} – {names[edge[1]]}", fontsize=9)
        axes = drawing.add_subplot(grid[rows, :])
        _draw(axes, classifier.final, places, names, classifier.search.from_naive_bayes, 10)
        axes.set_title("The chosen model: naive Bayes, and in red what the search added")
        drawing.suptitle(f"Forward search for {word}" + ", first from independence" * bool(steps))


def _draw(
    axes: Any, graph: nx.Graph, places: Any, names: list[str], new: list, size: float
) -> None:
    nx.draw_networkx_edges(graph, places, ax=axes, edge_color="silver")
    nx.draw_networkx_edges(graph, places, list(map(tuple, new)), ax=axes, edge_color="tab:red")
    for node in graph:
        box = {"boxstyle": "round", "fc": "gold" if node == SENSE else "white", "ec": "grey"}
        axes.text(*places[node], names[node], ha="center", va="center", size=size, bbox=box)
    axes.set(xlim=(-1.3, 1.3), ylim=(-1.15, 1.15))
    axes.set_axis_off()
