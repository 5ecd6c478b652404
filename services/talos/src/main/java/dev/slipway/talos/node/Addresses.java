package dev.slipway.talos.node;

import dev.slipway.model.kinds.Address;
import dev.slipway.model.kinds.MachineStatus;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.stream.Stream;

/** The IP addresses by which a host, its Node and its etcd member are matched. */
public final class Addresses {
  private Addresses() {}

  /** A Machine's IP addresses, the one that has answered first. */
  public static List<String> of(MachineStatus machine) {
    return Stream.concat(
            Stream.ofNullable(machine.talosAddress()),
            machine.addresses().stream()
                .filter(address -> address.type().equals(Address.INTERNAL_IP))
                .map(Address::address))
        .map(Addresses::canonical)
        .distinct()
        .toList();
  }

  /** One spelling for each IPv6 address. Any other text stays as it is. */
  public static String canonical(String text) {
    IPAddress address =
        text.contains(":")
            ? new IPAddressString(text.replace("[", "").replace("]", "")).getAddress()
            : null;
    return address == null ? text : address.toCanonicalString();
  }
}
