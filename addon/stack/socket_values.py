"""A layer's numbers and colors that are sockets, by the names that the formula reads."""

from .method import Layer
from .params import Values, socket_values, with_socket_values


def all_sockets(layer: Layer) -> Values:
    params, values = layer.method.params, layer.values
    own = (socket_values(params[name], values[name]) for name in layer.method.socket_params)
    return {key: value for sockets in own for key, value in sockets.items()}


def with_sockets(layer: Layer, sockets: Values) -> Layer:
    """Those that are left out stay as they are."""
    params, values = layer.method.params, layer.values
    names = layer.method.socket_params
    return layer.with_values({k: with_socket_values(params[k], values[k], sockets) for k in names})
