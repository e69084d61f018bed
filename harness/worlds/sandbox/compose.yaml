# Without a file of ours, Inspect would take a compose file from the working folder, with its network and volumes.
services:
  default:
    image: python:3.12-bookworm
    command: tail -f /dev/null
    init: true
    network_mode: none
    stop_grace_period: 1s
