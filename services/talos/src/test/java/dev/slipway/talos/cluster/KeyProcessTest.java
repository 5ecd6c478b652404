package dev.slipway.talos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.interfaces.RSAPrivateKey;
import org.junit.jupiter.api.Test;

class KeyProcessTest {
  @Test
  void handsOverAKeyOfTheSizeThatTalosUses() throws Exception {
    assertThat(((RSAPrivateKey) KeyProcess.keyOf(KeyProcess.start())).getModulus().bitLength())
        .isEqualTo(4096);
  }
}
