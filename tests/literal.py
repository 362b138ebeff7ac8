"""The papers' formulas, written out slowly and densely. They share no code with lapweave."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import polar
from scipy.spatial.distance import cdist


def neighbors(X, k):
    rank = np.argsort(np.lexsort(X.T[::-1]))
    D = cdist(X, X, "sqeuclidean")
    np.fill_diagonal(D, np.inf)
    return np.array([np.lexsort([rank, row])[:k] for row in D])


def weights(X, k, t):
    W = np.zeros((len(X), len(X)))
    for i, near in enumerate(neighbors(X, k)):
        for j in near:
            W[i, j] = W[j, i] = np.exp(-np.sum((X[i] - X[j]) ** 2) / t)
    return W


def lap(X, k, t):
    W = weights(X, k, t)
    return np.diag(W.sum(axis=1)) - W


def nlap(X, k, t):
    W = weights(X, k, t)
    S = np.diag([d**-0.5 if d > 0 else 0 for d in W.sum(axis=1)])
    return np.eye(len(X)) - S @ W @ S


def ll(X, k, mu):
    """Ridge regression with a free intercept on the offsets; the intercept is the prediction."""
    A = np.zeros((len(X), len(X)))
    penalty = np.diag([0] + [mu] * X.shape[1])
    for i, near in enumerate(neighbors(X, k)):
        Z = np.column_stack([np.ones(k), X[near] - X[i]])
        A[i, near] = np.linalg.solve(Z.T @ Z + penalty, Z.T)[0]
    return (np.eye(len(X)) - A).T @ (np.eye(len(X)) - A)


def tcpa(X, k, mu):
    L, P = np.zeros((len(X), len(X))), np.eye(k + 1) - 1 / (k + 1)
    for i, near in enumerate(neighbors(X, k)):
        patch = [i, *near]
        Xi = X[patch].T
        inverse = np.linalg.inv(Xi @ P @ Xi.T + mu * np.eye(len(Xi)))
        L[np.ix_(patch, patch)] += P - P @ Xi.T @ inverse @ Xi @ P
    return L


def hessian(X, k, dim):
    L = np.zeros((len(X), len(X)))
    for near in neighbors(X, k):
        V = np.linalg.svd(X[near] - X[near].mean(axis=0))[0][:, :dim]
        products = [V[:, r] * V[:, s] for r, s in combinations_with_replacement(range(dim), 2)]
        H = np.linalg.qr(np.column_stack([np.ones(k), V, *products]))[0][:, 1 + dim :]
        L[np.ix_(near, near)] += H @ H.T
    return L


def incidence(X, k):
    H = np.eye(len(X))
    for edge, near in enumerate(neighbors(X, k)):
        H[near, edge] = 1
    return H


def hypergraph(X, k):
    H = incidence(X, k)
    S = np.diag(H.sum(axis=1) ** -0.5)
    return np.eye(len(X)) - S @ H @ np.diag(1 / H.sum(axis=0)) @ H.T @ S


def quotient(W, f, p):
    return np.sum(W * np.abs(f[:, None] - f) ** p) / 2 / np.sum(np.abs(f) ** p)


def p_laplacian(W, p, steps):
    def phi(s):
        return np.sign(s) * np.abs(s) ** (p - 1) * (np.abs(s) > 1e-10)

    def gradient(f):
        pull = (W * phi(f[:, None] - f)).sum(axis=1)
        return p * (pull - quotient(W, f, p) * phi(f)) / np.sum(np.abs(f) ** p)

    F = np.linalg.eigh(np.diag(W.sum(axis=1)) - W)[1]
    for _ in range(steps):
        D = np.column_stack([gradient(f) for f in F.T])
        G = D - F @ D.T @ F
        F = polar(F - 0.01 * np.abs(F).sum() / np.abs(G).sum() * G)[0]
    return F @ np.diag([quotient(W, f, p) for f in F.T]) @ F.T


def scores(L, y, weight=1e4):
    U = np.diag(np.where(y >= 0, weight, 1e-6))
    return np.linalg.solve(L + U, U @ (y[:, None] == np.unique(y[y >= 0])))


def transduce(L, y):
    F = scores(L, y)
    return np.where(F.any(axis=1), np.unique(y[y >= 0])[F.argmax(axis=1)], -1)
