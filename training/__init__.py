"""Makes the weights in vidsal_av/models. docs/model.md gives the commands."""
