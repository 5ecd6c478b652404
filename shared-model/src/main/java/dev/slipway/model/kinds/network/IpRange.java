package dev.slipway.model.kinds.network;

import dev.slipway.model.Field;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** Consecutive IP addresses of one family. Every text that it is given has passed validation. */
public record IpRange(boolean ipv6, BigInteger first, BigInteger last) {
  /** Unspecified, link-local, multicast, reserved, and IPv4 within IPv6. */
  private static final List<IpRange> NOT_FOR_NODES =
      Stream.of("0.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3", "::/8", "fe80::/10", "ff00::/8")
          .map(IpRange::ofSubnet)
          .toList();

  /** From {@code FIRST-LAST}, or from one address. */
  static IpRange of(String text) {
    String[] ends = text.split("-", -1);
    return new IpRange(isIpv6(text), valueOf(ends[0]), valueOf(ends[ends.length - 1]));
  }

  /** The whole subnet of {@code ADDRESS/PREFIX}. */
  static IpRange ofSubnet(String cidr) {
    int hostBits = (isIpv6(cidr) ? 128 : 32) - prefixOf(cidr);
    BigInteger first = valueOf(addressOf(cidr)).shiftRight(hostBits).shiftLeft(hostBits);
    return new IpRange(
        isIpv6(cidr),
        first,
        first.add(BigInteger.ONE.shiftLeft(hostBits)).subtract(BigInteger.ONE));
  }

  /** The subnet, less its own address and IPv4's broadcast. A point-to-point one has neither. */
  static IpRange ofHosts(String cidr) {
    IpRange all = ofSubnet(cidr);
    return all.size().compareTo(BigInteger.TWO) <= 0
        ? all
        : new IpRange(
            all.ipv6,
            all.first.add(BigInteger.ONE),
            all.ipv6 ? all.last : all.last.subtract(BigInteger.ONE));
  }

  public static boolean isIpv6(String text) {
    return text.contains(":");
  }

  static String addressOf(String cidr) {
    return cidr.substring(0, cidr.indexOf('/'));
  }

  static int prefixOf(String cidr) {
    return Integer.parseInt(cidr.substring(cidr.indexOf('/') + 1));
  }

  boolean contains(String address) {
    return contains(of(address));
  }

  boolean contains(IpRange other) {
    return ipv6 == other.ipv6
        && first.compareTo(other.first) <= 0
        && other.last.compareTo(last) <= 0;
  }

  boolean overlaps(IpRange other) {
    return ipv6 == other.ipv6
        && first.compareTo(other.last) <= 0
        && other.first.compareTo(last) <= 0;
  }

  /** Slipway calls a node at its addresses, so none may be where a metadata service listens. */
  void checkForNodes(Field field) {
    field.require(
        NOT_FOR_NODES.stream().noneMatch(this::overlaps),
        "must not have link-local, multicast or reserved addresses");
  }

  BigInteger size() {
    return last.subtract(first).add(BigInteger.ONE);
  }

  String firstAddress() {
    return spell(ipv6, first);
  }

  /** Lazy, since an IPv6 subnet could never be listed. */
  Stream<String> addresses() {
    return Stream.iterate(first, next -> next.compareTo(last) <= 0, BigInteger.ONE::add)
        .map(value -> spell(ipv6, value));
  }

  private static BigInteger valueOf(String address) {
    return new IPAddressString(address).getAddress().getValue();
  }

  private static String spell(boolean ipv6, BigInteger value) {
    return (ipv6 ? new IPv6Address(value) : new IPv4Address(value.intValue())).toCanonicalString();
  }
}
