package dev.slipway.simulator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Refuses the configs that a node would. The real {@code talosctl} judges the schema, so that no
 * rule is missed. Of what came after Talos 1.12, only keys, types and conflicts are checked.
 */
public final class ConfigValidator {
  private final Path talosctl;

  public ConfigValidator(Path talosctl) {
    this.talosctl = talosctl;
  }

  /** Returns the config, or throws {@link BadConfigException}. */
  public ParsedConfig accept(String text, TalosImage image) {
    validate(
        image.isAtLeast(TalosRelease.V1_13) ? OlderConfigView.of(ParsedConfig.parse(text)) : text,
        image.mode());
    ParsedConfig config = ParsedConfig.parse(text);
    VersionRules.objection(config, image)
        .ifPresent(
            objection -> {
              throw new BadConfigException(objection);
            });
    checkKeys(config);
    return config;
  }

  private static void checkKeys(ParsedConfig config) {
    try {
      Pem.readCertificates(config.acceptedAuthorities());
      if (config.controlPlane()) {
        List.of("/machine/ca", "/cluster/ca", "/cluster/aggregatorCA", "/cluster/etcd/ca")
            .forEach(config::authority);
        Pem.readPrivateKey(config.pem("/cluster/serviceAccount/key"));
      }
    } catch (PkiException e) {
      throw new BadConfigException(
          "a key or certificate of the config cannot be used: " + e.getMessage());
    }
  }

  private void validate(String text, String mode) {
    try {
      Process process =
          new ProcessBuilder(
                  talosctl.toString(), "validate", "--mode", mode, "--config", "/dev/stdin")
              .redirectErrorStream(true)
              .start();
      try (OutputStream input = process.getOutputStream()) {
        input.write(text.getBytes(UTF_8));
      }
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      int exit = process.waitFor();
      if (exit == 1) {
        throw new BadConfigException(output.strip());
      }
      if (exit != 0) {
        throw new IllegalStateException("talosctl validate ended with code " + exit);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot run " + talosctl, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while validating a config", e);
    }
  }
}
