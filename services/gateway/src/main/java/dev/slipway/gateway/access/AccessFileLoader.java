package dev.slipway.gateway.access;

import dev.slipway.gateway.config.GatewayConfig;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the access file once. If it is invalid, the gateway does not start. */
final class AccessFileLoader {
  private AccessFileLoader() {}

  @Produces
  @Singleton
  static AccessFile configured(GatewayConfig config) {
    return config.accessFile().map(AccessFileLoader::read).orElse(AccessFile.NONE);
  }

  private static AccessFile read(Path file) {
    String setting = "SLIPWAY_ACCESS_FILE " + file.toAbsolutePath();
    try {
      return AccessFile.parse(Files.readString(file));
    } catch (IOException e) {
      throw new IllegalArgumentException(setting + " cannot be read", e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(setting + ": " + e.getMessage());
    }
  }
}
