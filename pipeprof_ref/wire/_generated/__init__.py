"""Compiled from spec/formats by the Kaitai Struct compiler. Run `make spec`."""
