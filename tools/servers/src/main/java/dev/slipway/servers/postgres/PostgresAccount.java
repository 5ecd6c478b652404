package dev.slipway.servers.postgres;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.process.ShortCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The account that PostgreSQL runs under, since it refuses to run as root.
 *
 * @param prefix the command that switches to the account
 * @param uid the owner that the data must have
 */
record PostgresAccount(List<String> prefix, int uid) {
  private static final int ROOT = 0;
  private static final int NOBODY = 65_534;

  /** Tries the ways to leave root, from the fewest rights up, until one reaches both paths. */
  static PostgresAccount choose(Path program, Path folder) {
    int self = ownerOf(Path.of("/proc/self/stat"));
    if (self != ROOT) {
      return new PostgresAccount(List.of(), self);
    }
    return Stream.of(
            asNobody(),
            // Passes through a 0700 folder such as /root, and can write nothing more than before.
            asNobodyWith("dac_read_search"),
            new PostgresAccount(
                List.of("unshare", "--user", "--map-user=" + NOBODY, "--map-group=" + NOBODY),
                ROOT),
            // All that a container engine grants by default.
            asNobodyWith("dac_override"))
        .filter(account -> account.reaches(program, folder))
        .findFirst()
        .orElseThrow(
            () ->
                new ServerException(
                    "PostgreSQL refuses to run as root, and no other account can reach %s and %s. Run Slipway as an ordinary user, or install util-linux for its setpriv."
                        .formatted(folder, program)));
  }

  List<String> command(List<String> command) {
    List<String> whole = new ArrayList<>(prefix);
    whole.addAll(command);
    return whole;
  }

  /** Hands a folder to the account; the folder itself goes last, so a cut-short run is resumed. */
  void takeOver(Path path) {
    if (ownerOf(path) == uid) {
      return;
    }
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      PrivateFiles.list(path).forEach(this::takeOver);
    }
    try {
      Files.setAttribute(path, "unix:uid", uid, LinkOption.NOFOLLOW_LINKS);
    } catch (IOException e) {
      throw new ServerException("Cannot hand " + path + " to PostgreSQL's account", e);
    }
  }

  private boolean reaches(Path program, Path folder) {
    String check = "test -e \"$1\" && test -x \"$2\" && exec \"$2\" --version";
    return ShortCommand.output(
            command(List.of("/bin/sh", "-c", check, "sh", folder.toString(), program.toString())))
        .isPresent();
  }

  private static PostgresAccount asNobody(String... options) {
    List<String> prefix =
        new ArrayList<>(
            List.of(
                "setpriv",
                "--reuid=" + NOBODY,
                "--regid=" + NOBODY,
                "--clear-groups",
                "--no-new-privs"));
    prefix.addAll(List.of(options));
    return new PostgresAccount(prefix, NOBODY);
  }

  /**
   * Without the secure bit, access(2) ignores the capability, and PostgreSQL relies on that call.
   */
  private static PostgresAccount asNobodyWith(String capability) {
    return asNobody(
        "--securebits=+no_setuid_fixup",
        "--inh-caps=-all,+" + capability,
        "--ambient-caps=+" + capability);
  }

  private static int ownerOf(Path path) {
    try {
      return (Integer) Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS);
    } catch (IOException e) {
      throw new ServerException("Cannot read the owner of " + path, e);
    }
  }
}
