package dev.slipway.cli.backup;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A stream of data that may be too large for memory, and must not be written to disk unencrypted.
 */
@FunctionalInterface
interface ByteSource {
  /** Leaves the stream open. */
  void writeTo(OutputStream out) throws IOException;
}
