"""The demo's data set: drawn animals, and two cat classifiers trained on their pixels.

``python -m mlstrat.examples.drawings`` regenerates ``demo_images/``. `dataset` plans the examples,
`picture` draws one (from `scenes`, `bodies`, `heads` and `breeds`, with a `pen`), `features` and
`classifiers` learn from the pixels, and `build` writes the files. `demo_project` makes a project of them.
"""
