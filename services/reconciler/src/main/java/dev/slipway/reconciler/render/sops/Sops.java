package dev.slipway.reconciler.render.sops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.status.SourceReason;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Decrypts files for one rendering. Decrypted values may go only into Secrets, since only those are
 * kept out of statuses and diffs.
 */
public final class Sops {
  private static final Pattern STRUCTURED = Pattern.compile("(?is).*\\.(ya?ml|json|env)");

  // The exit codes of sops. Its messages are not shown, since they may quote the file.
  private static final int MAC_MISMATCH = 51;
  private static final int NO_KEY_FITS = 128;

  private final SourcePrograms programs;
  private final AgeKeys keys;
  private boolean decrypted;

  public Sops(SourcePrograms programs, AgeKeys keys) {
    this.programs = programs;
    this.keys = keys;
  }

  public static void refuseEncrypted(String file, byte[] content) {
    if (EncryptedFile.isEncrypted(content)) {
      throw notASecret(file);
    }
  }

  /** A file of objects, in the clear. */
  public byte[] manifests(String file, byte[] content) {
    if (!EncryptedFile.isEncrypted(content)) {
      return content;
    }
    byte[] clear = decrypt(file, content, false);
    if (!ManifestParser.documents(file, clear, programs.limits()).stream()
        .allMatch(object -> object.path("kind").asText().equals("Secret"))) {
      throw notASecret(file);
    }
    return clear;
  }

  /** A file that a Secret is made from, in the clear. */
  public byte[] secretValues(String file, byte[] content) {
    return EncryptedFile.isEncrypted(content)
        ? decrypt(file, content, !STRUCTURED.matcher(file).matches())
        : content;
  }

  public boolean hasDecrypted() {
    return decrypted;
  }

  private byte[] decrypt(String file, byte[] content, boolean mayBeBinary) {
    if (keys.equals(AgeKeys.NONE)) {
      throw new SourceException(
          SourceReason.DECRYPTION_FAILED,
          file + " is encrypted with SOPS, and the Application names no key",
          "Set spec.source.git.decryptionSecretRef to a Secret that holds the age key.");
    }
    EncryptedFile encrypted = EncryptedFile.of(file, content, programs.limits());
    String output =
        mayBeBinary && encrypted.format().equals("json") ? "binary" : encrypted.format();
    try (PrivateFolder scratch = programs.scratch()) {
      Program.Exit exit =
          programs
              .sops()
              .run(
                  scratch,
                  List.of(
                      "--config=" + scratch.write("sops.yaml", "{}".getBytes(UTF_8)),
                      "decrypt",
                      "--input-type=" + encrypted.format(),
                      "--output-type=" + output,
                      scratch.write("sealed", encrypted.text().getBytes(UTF_8)).toString()),
                  Map.of("SOPS_AGE_KEY", keys.lines(), "SOPS_DISABLE_VERSION_CHECK", "1"));
      decrypted = true;
      return exit.orThrow(message -> failed(file, exit.code()));
    }
  }

  private static SourceException failed(String file, int code) {
    String cause =
        switch (code) {
          case NO_KEY_FITS -> "no age key of spec.source.git.decryptionSecretRef fits";
          case MAC_MISMATCH -> "its MAC does not match, so it was changed after it was encrypted";
          default -> "it is damaged (sops ended with " + code + ")";
        };
    return new SourceException(
        SourceReason.DECRYPTION_FAILED, "Cannot decrypt " + file + ": " + cause);
  }

  private static SourceException notASecret(String file) {
    return new SourceException(
        SourceReason.INVALID_SOURCE,
        file
            + " is encrypted with SOPS, which only Secrets and the files of a secretGenerator may be",
        "Move the encrypted values into a Secret, in a file of its own.");
  }
}
