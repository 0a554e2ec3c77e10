"""A dense network trained by the plain PyTorch loop that one would write by hand. It runs among the peers."""

import itertools
import time

import numpy as np


def train(x, y, *, units, dropout=0.0, activation="relu", optimiser="adam", rate=1e-3, batch=32, epochs):
    """Gives the processor seconds of the loop alone."""
    import torch

    classes = y.dtype.kind == "i"
    x, y = torch.tensor(x, dtype=torch.float32), torch.tensor(y) if classes else torch.tensor(y[:, None]).float()
    layers = []
    for shape, share in zip(
        itertools.pairwise([x.shape[1], *units]), np.broadcast_to(dropout, len(units)), strict=True
    ):
        layers += [torch.nn.Linear(*shape), torch.nn.ReLU() if activation == "relu" else torch.nn.Sigmoid()]
        layers += [torch.nn.Dropout(float(share))] if share else []
    network = torch.nn.Sequential(*layers, torch.nn.Linear(units[-1], int(y.max()) + 1 if classes else 1))
    descent = (torch.optim.Adam if optimiser == "adam" else torch.optim.SGD)(network.parameters(), rate)
    loss = torch.nn.CrossEntropyLoss() if classes else torch.nn.MSELoss()
    start = time.process_time()
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch):
            descent.zero_grad()
            loss(network(x[rows]), y[rows]).backward()
            descent.step()
    return time.process_time() - start


def seconds_for(data, trainings, share):
    """The time of all trainings, each given as (rows, settings), scaled up from this share of their epochs."""
    x, y = np.load(data).values()
    train(x[:32], y[:32], units=[4], epochs=1)  # PyTorch loads much on its first step
    total = 0
    for rows, settings in trainings:
        epochs = max(1, round(settings["epochs"] * share))
        seconds = train(x[:rows], y[:rows], **settings | {"epochs": epochs})
        total += seconds * settings["epochs"] / epochs
    return total
