"""Logistic regression as a textbook writes it. The engine is checked against this."""

import numpy as np


def with_ones(features):
    return np.column_stack((np.ones(len(features)), features))


def cost(x, y, theta):
    z = x @ theta
    return np.mean(y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z))


def gradient(x, y, theta):
    h = np.exp(-np.logaddexp(0, -(x @ theta)))
    return x.T @ (h - y) / len(y)


def descend(x, y, theta, alpha, epsilon, max_steps):
    """The final weights, and the cost at every step from 0."""
    costs = [cost(x, y, theta)]
    for _ in range(max_steps):
        step = alpha * gradient(x, y, theta)
        theta = theta - step
        costs.append(cost(x, y, theta))
        if np.abs(step).mean() < epsilon:
            break
    return theta, np.array(costs)
