"""The optimizers and the sampler behind `Trainer`. Each implements `base.Solver`."""
