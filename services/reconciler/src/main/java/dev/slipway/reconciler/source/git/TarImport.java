package dev.slipway.reconciler.source.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.ErrorMessages;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheBuilder;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.lib.CommitBuilder;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.PersonIdent;

/** Stores the files of a gzipped tar file as a commit, so that none of its names reaches a disk. */
final class TarImport {
  private static final int FILES_FOR_EACH_OBJECT = 10;

  private TarImport() {}

  static ObjectId commit(ObjectInserter store, byte[] archive, String message, SourceLimits limits)
      throws IOException {
    DirCache index = DirCache.newInCore();
    DirCacheBuilder files = index.builder();
    BoundedInputStream unpacked =
        BoundedInputStream.builder()
            .setInputStream(new GZIPInputStream(new ByteArrayInputStream(archive)))
            .setMaxCount(limits.bytes() + 1L)
            .get();
    Map<String, DirCacheEntry> entries = new HashMap<>();
    try (TarArchiveInputStream tar = new TarArchiveInputStream(unpacked, UTF_8.name())) {
      for (TarArchiveEntry file = tar.getNextEntry(); file != null; file = tar.getNextEntry()) {
        limits.require(
            entries.size() / FILES_FOR_EACH_OBJECT, unpacked.getCount() + file.getRealSize());
        if (!file.isDirectory()) {
          DirCacheEntry entry = entryFor(file, tar, store);
          entries.put(entry.getPathString(), entry);
        }
      }
      limits.require(0, unpacked.getCount());
      entries.values().forEach(files::add);
      files.finish();
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw SourceException.invalid(
          "The artefact cannot be unpacked: " + ErrorMessages.describe(e));
    }
    CommitBuilder commit = new CommitBuilder();
    commit.setTreeId(index.writeTree(store));
    commit.setAuthor(new PersonIdent("", "", Instant.EPOCH, ZoneOffset.UTC));
    commit.setCommitter(commit.getAuthor());
    commit.setMessage(message);
    ObjectId id = store.insert(commit);
    store.flush();
    return id;
  }

  private static DirCacheEntry entryFor(
      TarArchiveEntry file, InputStream content, ObjectInserter store) throws IOException {
    if (file.isLink()) {
      throw new IllegalArgumentException(file.getName() + " is a hard link");
    }
    DirCacheEntry entry = new DirCacheEntry(file.getName().replaceFirst("^(\\.?/)++", ""));
    entry.setFileMode(file.isSymbolicLink() ? FileMode.SYMLINK : FileMode.REGULAR_FILE);
    entry.setObjectId(
        file.isSymbolicLink()
            ? store.insert(Constants.OBJ_BLOB, file.getLinkName().getBytes(UTF_8))
            : store.insert(Constants.OBJ_BLOB, file.getRealSize(), content));
    return entry;
  }
}
