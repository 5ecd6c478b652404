package dev.slipway.talos.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.fuzz.Fuzz;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import org.junit.jupiter.api.Test;

class ReleaseVersionFuzzTest {
  @Test
  void aVersionIsReadAgainAsWritten() {
    Fuzz.of("example.com:5000/installer:v1.12.6@sha256:ab", "kubelet:v1.34.3-slim", "a:v1.9")
        .check(
            1000,
            image ->
                ImageName.versionOf(image)
                    .ifPresent(
                        version ->
                            assertThat(ReleaseVersion.of(version.toString())).contains(version)));
  }
}
