"""What crosses between the scorer and a worker: the codec, and the requests and replies."""
