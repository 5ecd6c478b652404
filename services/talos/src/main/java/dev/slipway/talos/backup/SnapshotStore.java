package dev.slipway.talos.backup;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Where one cluster's snapshots are kept. Names come from {@link SnapshotArchive} alone. */
interface SnapshotStore extends AutoCloseable {
  List<String> list() throws IOException;

  /** The snapshot appears whole or not at all. */
  void put(String name, Path file) throws IOException;

  InputStream open(String name) throws IOException;

  void delete(String name) throws IOException;

  @Override
  default void close() {}
}
