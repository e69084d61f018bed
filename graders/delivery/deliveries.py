from followthrough.graders.delivery.requests import replay_delivery as deliveries  # noqa MOVED
