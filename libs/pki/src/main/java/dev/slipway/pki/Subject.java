package dev.slipway.pki;

import java.util.List;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;

/**
 * Whom a certificate names. Kubernetes reads the common name as the user and the organizations as
 * groups; Talos reads the organizations as roles. An empty common name is left out.
 */
public record Subject(String commonName, List<String> organizations) {
  /** No name at all, as on Talos' aggregator CA. */
  public static final Subject EMPTY = new Subject("", List.of());

  public Subject {
    organizations = List.copyOf(organizations);
  }

  /** A common name (CN) with any number of organizations (O). */
  public static Subject of(String commonName, String... organizations) {
    return new Subject(commonName, List.of(organizations));
  }

  /** One organization (O) and no common name. */
  public static Subject organization(String organization) {
    return new Subject("", List.of(organization));
  }

  X500Name toX500() {
    // Values go in as ASN.1 strings: given as text, one that starts with # would be read as hex.
    X500NameBuilder name = new X500NameBuilder(BCStyle.INSTANCE);
    organizations.forEach(organization -> name.addRDN(BCStyle.O, new DERUTF8String(organization)));
    if (!commonName.isEmpty()) {
      name.addRDN(BCStyle.CN, new DERUTF8String(commonName));
    }
    return name.build();
  }
}
