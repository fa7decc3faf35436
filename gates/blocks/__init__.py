"""Blocks, their states and volumes of them: the vocabulary of the packages that know no Django."""
