package dev.slipway.model.kinds.host;

/** An address of a host. Its type is InternalIP, ExternalIP or Hostname, as on a Node. */
public record Address(String type, String address) {
  public static final String INTERNAL_IP = "InternalIP";
  public static final String HOSTNAME = "Hostname";
}
