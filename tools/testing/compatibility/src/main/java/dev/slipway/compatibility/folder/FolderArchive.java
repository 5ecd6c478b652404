package dev.slipway.compatibility.folder;

import dev.slipway.servers.PrivateFiles;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** A folder as a tar.xz, without its owners and times. */
public final class FolderArchive {
  /** Spans PostgreSQL's four databases, whose catalogs are nearly the same. */
  private static final int DICTIONARY_BYTES = 64 << 20;

  private FolderArchive() {}

  public static void pack(Path folder, Path archive) throws IOException {
    LZMA2Options options = new LZMA2Options(LZMA2Options.PRESET_MAX);
    options.setDictSize(DICTIONARY_BYTES);
    options.setNiceLen(LZMA2Options.NICE_LEN_MAX);
    try (Stream<Path> all = Files.walk(folder);
        OutputStream file = Files.newOutputStream(archive);
        TarArchiveOutputStream tar =
            new TarArchiveOutputStream(new XZOutputStream(file, options))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (Path path : all.skip(1).sorted().toList()) {
        if (Files.isDirectory(path)) {
          tar.putArchiveEntry(entry(folder.relativize(path) + "/", 0700, 0));
          tar.closeArchiveEntry();
        } else if (Files.isRegularFile(path)) {
          tar.putArchiveEntry(entry(folder.relativize(path).toString(), 0600, Files.size(path)));
          Files.copy(path, tar);
          tar.closeArchiveEntry();
        }
      }
    }
  }

  public static void unpack(Path archive, Path folder) throws IOException {
    try (InputStream file = new BufferedInputStream(Files.newInputStream(archive));
        TarArchiveInputStream tar = new TarArchiveInputStream(new XZInputStream(file))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path path = entry.resolveIn(folder);
        if (entry.isDirectory()) {
          PrivateFiles.createFolder(path);
        } else {
          Files.copy(tar, path);
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        }
      }
    }
  }

  private static TarArchiveEntry entry(String name, int mode, long size) {
    TarArchiveEntry entry = new TarArchiveEntry(name);
    entry.setMode(mode);
    entry.setSize(size);
    entry.setModTime(0);
    return entry;
  }
}
