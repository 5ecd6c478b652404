package dev.slipway.model.kinds.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.yaml.Documents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NetworkResolverTest implements NetworkResolver.AddressBook {
  private static final List<Nic> NICS =
      List.of(
          new Nic("eno1", "02:00:00:00:00:0a", false), new Nic("eno2", "02:00:00:00:00:0b", true));
  private static final String FROM_POOL = "{name: up, addressPoolRefs: [v4]}";

  private final Map<String, AddressPoolSpec> pools =
      new HashMap<>(
          Map.of(
              "v4",
                  new AddressPoolSpec(
                      "192.0.2.0/29", List.of(), "192.0.2.1", List.of("192.0.2.53")),
              "v6", new AddressPoolSpec("2001:db8::/64", List.of(), "2001:DB8:0::1", List.of())));
  private final Map<String, String> own = new HashMap<>();
  private final Map<String, String> holders = new HashMap<>();
  private long ahead;

  @Test
  void skipsTheGatewayTheEndpointAndWhatOthersHold() {
    holders.put("192.0.2.3", "other");

    NodeNetwork network = resolved("{name: up, addressPoolRefs: [v4, v6]}");

    assertThat(network.staticAddresses())
        .containsExactly(
            new NodeNetwork.StaticAddress("192.0.2.4", 29, "192.0.2.1", "v4"),
            new NodeNetwork.StaticAddress("2001:db8::2", 64, "2001:db8::1", "v6"));
    assertThat(network.links().get(0).nics()).containsExactly("02:00:00:00:00:0b");
    assertThat(network.nameservers()).containsExactly("192.0.2.53");
  }

  @Test
  void neverGivesTheBroadcastAddress() {
    IntStream.rangeClosed(3, 6).forEach(last -> holders.put("192.0.2." + last, "other"));
    assertThat(refusal(FROM_POOL, null)).isEqualTo("AddressPoolExhausted");
  }

  @Test
  void keepsItsAddressAlsoWhenItMovesFromAFixedOneToThePool() {
    own.put("192.0.2.6", "");
    assertThat(resolved(FROM_POOL).ips()).containsExactly("192.0.2.6");
  }

  @Test
  void doesNotRenumberANodeWhosePoolHasShrunk() {
    own.put("192.0.2.60", "v4");
    assertThat(refusal(FROM_POOL, null)).isEqualTo("AddressOutsidePool");
  }

  @Test
  void machinesGetAddressesInTheOrderOfTheirNamesWhicheverAsksFirst() {
    for (int seed = 0; seed < 20; seed++) {
      holders.clear();
      List<String> waiting = new ArrayList<>(List.of("a", "b", "c", "d"));
      Collections.shuffle(waiting, new Random(seed));
      while (!waiting.isEmpty()) {
        String machine = waiting.remove(0);
        ahead = waiting.stream().filter(other -> other.compareTo(machine) < 0).count();
        holders.put(resolved(FROM_POOL).ips().get(0), machine);
      }
      assertThat(holders)
          .isEqualTo(
              Map.of("192.0.2.3", "a", "192.0.2.4", "b", "192.0.2.5", "c", "192.0.2.6", "d"));
    }
  }

  @Test
  void aMachineThatFindsNoHostKeepsNoOtherFromTheLastAddress() {
    ahead = 100;
    assertThat(resolved(FROM_POOL).ips()).containsExactly("192.0.2.6");
  }

  @Test
  void noNodeTakesTheAddressOfAGatewayOrANameserver() {
    pools.put(
        "other",
        new AddressPoolSpec(
            "192.0.2.0/29", List.of("192.0.2.6"), "192.0.2.3", List.of("192.0.2.4")));

    assertThat(resolved(FROM_POOL).ips()).containsExactly("192.0.2.5");
    assertThat(refusal("{name: up, addresses: [192.0.2.1/29]}", null)).isEqualTo("AddressInUse");
    assertThat(refusal(FROM_POOL, "192.0.2.1")).isEqualTo("AddressInUse");
  }

  @Test
  void refusesWithTheCause() {
    holders.put("192.0.2.5", "other");
    assertThat(refusal("{name: up, addresses: [192.0.2.5/29]}", null)).isEqualTo("AddressInUse");
    assertThat(refusal(FROM_POOL, "192.0.2.5")).isEqualTo("AddressInUse");
    assertThat(refusal(FROM_POOL, "198.51.100.1")).isEqualTo("VipOutsideSubnet");
    assertThat(refusal("{name: up, addressPoolRefs: [none]}", null))
        .isEqualTo("AddressPoolNotFound");
    assertThat(refusal("{name: up, nics: [eno3], dhcp: true}", null)).isEqualTo("NicNotFound");
  }

  @Test
  void findsThatANameAndTheBootNicAreTheSame() {
    assertThat(network("{name: up, dhcp: true}, {name: data, nics: [eno2]}").misfit(NICS))
        .hasValueSatisfying(why -> assertThat(why).contains("shares a NIC with link up"));
  }

  private NodeNetwork resolved(String links) {
    return ((NetworkResolver.Resolved)
            NetworkResolver.resolve(network(links), null, new ObjectRef("h", "racks"), NICS, this))
        .network();
  }

  private String refusal(String links, String vip) {
    return ((NetworkResolver.Refused)
            NetworkResolver.resolve(network(links), vip, new ObjectRef("h", "racks"), NICS, this))
        .obstacle()
        .reason();
  }

  private static HostNetwork network(String links) {
    return Json.read(Documents.read("links: [" + links + "]").get(0).content(), HostNetwork.class);
  }

  @Override
  public Optional<AddressPoolSpec> pool(String name) {
    return Optional.ofNullable(pools.get(name));
  }

  @Override
  public List<AddressPoolSpec> pools() {
    return List.copyOf(pools.values());
  }

  @Override
  public Map<String, String> own() {
    return own;
  }

  @Override
  public Optional<String> holderOf(String address) {
    return Optional.ofNullable(holders.get(address));
  }

  @Override
  public boolean isEndpoint(String address) {
    return address.equals("192.0.2.2");
  }

  @Override
  public long waitingAhead(String pool) {
    return ahead;
  }
}
