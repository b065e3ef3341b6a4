package dev.ladle.cli.sync;

import dev.ladle.pipeline.run.GateException;

/** Why a table's part of a command failed, in the words that the operator reads. */
record TableFailure(Throwable cause, String message) {
  boolean isGate() {
    return cause instanceof GateException;
  }
}
