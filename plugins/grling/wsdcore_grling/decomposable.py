"""Decomposable models, as chordal graphs: their estimates, and the forward search among them."""

from collections.abc import Iterator
from itertools import combinations

import networkx as nx
import numpy as np

from wsdcore_grling.table import Table, Variables

SENSE = 0  # the classification variable


def independence(variables: int) -> nx.Graph:
    return nx.empty_graph(variables)


def naive_bayes(variables: int) -> nx.Graph:
    return nx.star_graph(variables - 1)


def forward_search(table: Table, start: nx.Graph) -> Iterator[tuple[int, int]]:
    """Add the best edge that keeps the model decomposable, until none improves BIC."""
    graph = start.copy()
    while True:
        pairs = (pair for pair in combinations(graph, 2) if not graph.has_edge(*pair))
        gains = sorted(((_gain(table, graph, *pair), pair) for pair in pairs), reverse=True)
        for edge in (pair for gain, pair in gains if gain > 0):
            graph.add_edge(*edge)
            if nx.is_chordal(graph):
                yield edge
                break
            graph.remove_edge(*edge)
        else:
            return


def _gain(table: Table, graph: nx.Graph, u: int, v: int) -> float:
    """The fall in BIC: G² less log(n) for each new parameter. Only one clique changes."""
    shared = frozenset(nx.common_neighbors(graph, u, v))
    terms = {shared | {u, v}: 1, shared: 1, shared | {u}: -1, shared | {v}: -1}
    g_squared = 2 * sum(sign * table.log_likelihood(term) for term, sign in terms.items())
    parameters = max(1, table.freedom(u, v, shared))
    return float(g_squared - parameters * np.log(len(table.rows)))


def connected(graph: nx.Graph) -> nx.Graph:
    """Without the features that have no path to the sense (footnote 4)."""
    return graph.subgraph(nx.node_connected_component(graph, SENSE))


def factors(graph: nx.Graph) -> list[tuple[Variables, Variables]]:
    """Each clique with its separator, in an order that starts from the sense."""
    cliques = sorted(nx.chordal_graph_cliques(graph), key=sorted)
    overlaps = nx.Graph()
    overlaps.add_nodes_from(cliques)
    overlaps.add_weighted_edges_from((a, b, len(a & b)) for a, b in combinations(cliques, 2))
    junction_tree = nx.maximum_spanning_tree(overlaps)
    found, seen = [(frozenset([SENSE]), frozenset[int]())], frozenset([SENSE])
    for clique in nx.dfs_preorder_nodes(junction_tree, cliques[0]):
        if clique - seen:
            found.append((clique, clique & seen))
            seen |= clique
    return found


def log_joint(table: Table, graph: nx.Graph, rows: np.ndarray, smoothing: float = 1) -> np.ndarray:
    """log P(row) = Σ log n(clique) / n(separator).

    Smoothing moves each factor towards naive Bayes, or independence where the sense is not in it.
    """
    total = np.zeros(len(rows))
    for clique, separator in factors(graph):
        fallback = np.ones(len(rows))
        for variable in clique - separator:
            own = frozenset([variable])
            p = (table.count(own, rows) + 1) / (len(table.rows) + table.sizes[variable])
            if SENSE in separator and len(clique) > 2:
                p = _witten_bell(table, own | {SENSE}, frozenset([SENSE]), rows, p, smoothing)
            fallback *= p
        p = _witten_bell(table, clique, separator, rows, fallback, smoothing)
        total += np.log(np.maximum(p, 1e-300))
    return total


def _witten_bell(
    table: Table,
    clique: Variables,
    given: Variables,
    rows: np.ndarray,
    fallback: np.ndarray,
    smoothing: float,
) -> np.ndarray:
    """P(clique | given). The more varied what `given` goes with, the more fallback."""
    weight = np.maximum(smoothing * table.variety(clique, given, rows), 1e-12)
    return (table.count(clique, rows) + weight * fallback) / (table.count(given, rows) + weight)
