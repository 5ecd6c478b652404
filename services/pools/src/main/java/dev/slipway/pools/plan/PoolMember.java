package dev.slipway.pools.plan;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pool has decided about one member, and remembers of it. Its Machine is rendered from this,
 * so a decision counts from the moment that it is made, however late the Machine shows it. The
 * planner changes only its own copies.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public final class PoolMember implements Cloneable {
  /** Whether it is to stay. */
  public enum Stage {
    STAYING,
    /** It serves until its substitute is available. */
    OUTGOING,
    LEAVING,
    /** It is leaving, and healing has given up on its host. */
    ABANDONED
  }

  /** The steps of healing on one host. */
  enum Remedy {
    NONE,
    REBOOT,
    REIMAGE
  }

  String name = "";
  String zone = "";

  /** Set if one of its disks decides its host. */
  @Nullable ObjectRef namedHost;

  String version = "";
  String revision = "";

  /** Its own config, as far as that has been ordered. */
  @Nullable PoolMemberConfig config;

  Stage stage = Stage.STAYING;

  /** A scale-down has picked it, and waits for approval to wipe its local volumes. */
  boolean askedToLeave;

  /** The outgoing member whose place it takes. */
  @Nullable String replaces;

  /** Its orders: how many updates, restarts and reimages its Machine has been asked for. */
  PoolMembership.Orders orders = PoolMembership.Orders.FIRST;

  /** See {@link PoolMembership#reimagesWithdrawn}. */
  int reimagesWithdrawn;

  /** The most disruptive action among its latest orders. */
  Disruption ordered = Disruption.REPLACE;

  Instant orderedAt = Instant.EPOCH;

  /** What a person has asked for, until it is ordered. */
  Disruption asked = Disruption.NONE;

  /** Its Machine has been seen. */
  boolean stored;

  /** When its latest orders were seen to be done. */
  @Nullable Instant startedAt;

  /** Since when Talos has answered after those orders; null while it boots. */
  @Nullable Instant bootedAt;

  /** It was running when the pool adopted it, so a silent Talos API is a fault and not a boot. */
  boolean adoptedUp;

  @Nullable Instant healthySince;
  @Nullable Instant failingSince;

  /** It has been available since its latest orders. */
  boolean proven;

  /** Its count of drains when it was last healthy; null while it is out of its target pools. */
  @Nullable Integer servesAfterDrains;

  Remedy remedy = Remedy.NONE;

  /** How many hosts healing has given up for this place since it last had an available member. */
  int hostsGivenUp;

  PoolMember() {}

  public String name() {
    return name;
  }

  public String zone() {
    return zone;
  }

  public String version() {
    return version;
  }

  public String revision() {
    return revision;
  }

  public Stage stage() {
    return stage;
  }

  public boolean leaving() {
    return stage == Stage.LEAVING || stage == Stage.ABANDONED;
  }

  public Optional<Instant> startedAt() {
    return Optional.ofNullable(startedAt);
  }

  /** Whether healing has tried a remedy on it, and it has yet to prove cured. */
  public boolean healing() {
    return remedy != Remedy.NONE;
  }

  /** Whether it was failing at the last plan. */
  public boolean failing() {
    return failingSince != null;
  }

  /** Whether it has had no orders but those that made it. */
  public boolean fresh() {
    return orders.equals(PoolMembership.Orders.FIRST);
  }

  /** Records a new update, reboot or reimage, after which it must become healthy again. */
  void order(PoolMembership.Orders next, Disruption action, Instant now) {
    ordered = startedAt == null ? ordered.atLeast(action) : action;
    orders = next;
    orderedAt = now;
    startedAt = null;
    bootedAt = null;
    adoptedUp = false;
    healthySince = null;
    proven = false;
  }

  /** For the next plan, which picks anew who is asked to leave. */
  PoolMember copy() {
    try {
      PoolMember copy = (PoolMember) clone();
      copy.askedToLeave = false;
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
