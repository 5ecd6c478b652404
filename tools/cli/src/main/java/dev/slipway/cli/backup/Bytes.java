package dev.slipway.cli.backup;

import java.io.IOException;
import java.io.OutputStream;

/** Data that may be too large for memory, and must not lie in a file as it is. */
@FunctionalInterface
interface Bytes {
  /** Leaves the stream open. */
  void writeTo(OutputStream out) throws IOException;
}
