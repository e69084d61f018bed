// context-mode has no switch for its update check, whose answer would show in search results.
process.getBuiltinModule("node:net").Socket.prototype.connect = function () {
  this.connecting = true;
  process.nextTick(() => this.destroy(new Error("followthrough runs this host offline")));
  return this;
};
