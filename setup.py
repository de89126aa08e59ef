"""scrapyd-deploy builds the egg by running this file. The package is declared in pyproject.toml."""

from setuptools import setup

setup()
