package dev.slipway.simulator.rack;

import java.time.Instant;
import java.util.List;

/** The certificate with which a node serves the Talos API. */
public record ApiCertificate(
    String certificatePem, String keyPem, String issuerPem, List<String> names, Instant renewAt) {
  @Override
  public String toString() {
    return "ApiCertificate" + names;
  }
}
