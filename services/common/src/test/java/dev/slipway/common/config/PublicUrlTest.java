package dev.slipway.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublicUrlTest {
  @ParameterizedTest
  @CsvSource({
    "https://slipway.example.com/, https://slipway.example.com/console",
    "HTTPS://Slipway.example.com:443, https://slipway.example.com/console",
    "http://[::1]:8080, http://[::1]:8080/console"
  })
  void isWrittenAsABrowserWritesAnOrigin(String setting, String console) {
    assertThat(read(setting).orElseThrow().resolve("/console")).hasToString(console);
  }

  @Test
  void mayBeEmpty() {
    assertThat(read("")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "slipway.example.com, http or https",
    "ftp://slipway.example.com, http or https",
    "https://*.example.com, and a host",
    "https://me@slipway.example.com, login",
    "https://example.com/slipway, at the root",
    "https://example.com?a=b, at the root",
    "https://a b, illegal character"
  })
  void aBadOneStopsTheServiceAndSaysWhy(String setting, String cause) {
    assertThatThrownBy(() -> read(setting)).hasMessageContainingAll("SLIPWAY_PUBLIC_URL", cause);
  }

  private static Optional<PublicUrl> read(String setting) {
    return new SmallRyeConfigBuilder()
        .withMapping(ServiceConfig.class)
        .withDefaultValue("slipway.database.url", "postgresql://127.0.0.1/slipway")
        .withDefaultValue("slipway.database.user", "slipway")
        .withDefaultValue("slipway.database.password", "unused")
        .withDefaultValue("slipway.public-url", setting)
        .build()
        .getConfigMapping(ServiceConfig.class)
        .publicUrl();
  }
}
