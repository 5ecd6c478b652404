package dev.slipway.talos.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

class TalosExceptionTest {
  @Test
  void dropsTheNodesWordsWhenTheCallCarriedAConfig() {
    Status refusal =
        Status.INVALID_ARGUMENT.withDescription(
            "token: s3cret can't be applied in immediate mode\ndiff:\n+ token: s3cret");

    TalosException error = TalosException.of("ApplyConfiguration", "127.0.0.9", refusal, true);

    assertThat(error.failure()).isEqualTo(TalosFailure.NEEDS_REBOOT);
    assertThat(error)
        .hasNoCause()
        .hasMessageContaining("127.0.0.9")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void keepsTheFirstLineOfOtherErrors() {
    Status early = Status.FAILED_PRECONDITION.withDescription("time is not in sync yet\nmore");

    TalosException error = TalosException.of("Bootstrap", "127.0.0.9", early, false);

    assertThat(error).hasMessageEndingWith("(time is not in sync yet)");
    assertThat(error.failure()).isEqualTo(TalosFailure.NOT_READY);
  }

  @Test
  void tellsAnUntrustedNodeFromARejectedClientAndFromSilence() {
    var untrusted = new SSLHandshakeException("PKIX").initCause(new CertificateException());

    assertThat(failureOf(Status.UNAVAILABLE.withCause(untrusted)))
        .isEqualTo(TalosFailure.UNTRUSTED_NODE);
    assertThat(failureOf(Status.UNAVAILABLE.withCause(new SSLException("bad_certificate"))))
        .isEqualTo(TalosFailure.CLIENT_REJECTED);
    assertThat(failureOf(Status.UNAVAILABLE)).isEqualTo(TalosFailure.UNREACHABLE);
  }

  private static TalosFailure failureOf(Status status) {
    return TalosException.of("Version", "127.0.0.9", status, false).failure();
  }
}
