package dev.slipway.simulator.rack;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** A way in which a host can be broken. Each but {@link #HANG} lasts until the host is mended. */
public enum HostFault {
  /** It is off and cannot be turned on. */
  POWER,
  /** It has power but answers nothing, until its power is cycled. */
  HANG,
  /** Its etcd is stopped. */
  ETCD,
  /** Its kubelet is stopped. */
  KUBELET,
  /** An upgrade does not take: it comes back on its old version. */
  FALLBACK,
  /** It runs on, and does not come back from its next reboot. */
  BOOT,
  /** It carries out a Bootstrap, and the reply never arrives. */
  REPLY,
  /** Its kubelet publishes an address that inspection did not see. */
  ADDRESS,
  /** Its DHCP lease comes with a hostname. */
  DHCP,
  /** It cannot reach any registry, so its pulls are tried again and again. */
  REGISTRY,
  /** Writing an image to it fails. */
  PROVISIONING;

  @JsonValue
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
