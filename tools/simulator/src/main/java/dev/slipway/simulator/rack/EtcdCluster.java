package dev.slipway.simulator.rack;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The membership of one etcd. It is only a record: a single real etcd holds the data of all
 * members.
 */
final class EtcdCluster {
  String id = UUID.randomUUID().toString().substring(0, 8);
  List<Member> members = new ArrayList<>();

  /** The hosts whose members were up at the last look, if they made a quorum; else empty. */
  List<String> quorum = new ArrayList<>();

  /** One voting member. */
  record Member(long id, String hostname, String host, String address) {}
}
