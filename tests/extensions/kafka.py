"""librdkafka's own mock cluster, on loopback, and a producer for it."""

from ctypes import CDLL, c_char_p, c_int, c_size_t, c_void_p

PRODUCER = 0
COPY_PAYLOAD = 2

SIGNATURES = {
    "conf_new": (c_void_p,),
    "conf_set": (c_int, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t),
    "new": (c_void_p, c_int, c_void_p, c_void_p, c_size_t),
    "handle_mock_cluster": (c_void_p, c_void_p),
    "mock_cluster_bootstraps": (c_char_p, c_void_p),
    "mock_topic_create": (c_int, c_void_p, c_char_p, c_int, c_int),
    "mock_broker_set_down": (c_int, c_void_p, c_int),
    "topic_new": (c_void_p, c_void_p, c_char_p, c_void_p),
    "produce": (c_int, c_void_p, c_int, c_int, c_char_p, c_size_t, c_void_p, c_size_t, c_void_p),
    "flush": (c_int, c_void_p, c_int),
    "topic_destroy": (None, c_void_p),
    "destroy": (None, c_void_p),
}


class MockKafka:
    """One broker with the topic `changes`."""

    def __init__(self, partitions):
        self._library = CDLL("librdkafka.so.1")
        settings = self._call("conf_new")
        for name, value in {b"test.mock.num.brokers": b"1", b"log_level": b"0"}.items():
            assert self._call("conf_set", settings, name, value, None, 0) == 0
        self._client = self._call("new", PRODUCER, settings, None, 0)
        self._cluster = self._call("handle_mock_cluster", self._client)
        self.address = self._call("mock_cluster_bootstraps", self._cluster).decode()
        assert self._call("mock_topic_create", self._cluster, b"changes", partitions, 1) == 0
        self._topic = self._call("topic_new", self._client, b"changes", None)

    def _call(self, name, *arguments):
        function = getattr(self._library, f"rd_kafka_{name}")
        function.restype, *function.argtypes = SIGNATURES[name]
        return function(*arguments)

    def send(self, partition, messages):
        for message in map(str.encode, messages):
            arguments = (partition, COPY_PAYLOAD, message, len(message), None, 0, None)
            assert self._call("produce", self._topic, *arguments) == 0
        assert self._call("flush", self._client, 60_000) == 0

    def stop_broker(self):
        assert self._call("mock_broker_set_down", self._cluster, 1) == 0

    def close(self):
        self._call("topic_destroy", self._topic)
        self._call("destroy", self._client)
