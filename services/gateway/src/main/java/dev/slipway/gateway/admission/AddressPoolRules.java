package dev.slipway.gateway.admission;

import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.NetworkRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Refuses to take an AddressPool, or a part of one, from under a Machine. An address that is given
 * at this very moment may be missed, so the inventory service holds to the same rules.
 */
final class AddressPoolRules {
  private record Holder(String machine, String address) {}

  private AddressPoolRules() {}

  static List<Violation> checkShrink(SpecCatalog catalog, ValidDocument.Manifest manifest) {
    if (!(manifest.spec() instanceof AddressPoolSpec pool)) {
      return List.of();
    }
    return holders(catalog, manifest.key()).stream()
        .filter(holder -> !pool.offers(holder.address()))
        .limit(1)
        .map(
            holder ->
                manifest
                    .origin()
                    .violation(
                        "would leave out %s, which Machine %s holds; delete that Machine first, or keep the address"
                            .formatted(holder.address(), holder.machine()),
                        "spec"))
        .toList();
  }

  /** A Machine that is being deleted does not count, since the pool outlasts it. */
  static void checkDelete(SpecCatalog catalog, ResourceKey pool) {
    for (Holder holder : holders(catalog, pool)) {
      if (catalog
          .find(Kinds.MACHINE.key(pool.namespace(), holder.machine()))
          .filter(machine -> !machine.metadata().deleting())
          .isPresent()) {
        throw Refusal.conflict(
            "AddressPool %s is in use: Machine %s holds %s; delete its Machines first, or give them other addresses"
                .formatted(pool.name(), holder.machine(), holder.address()));
      }
    }
  }

  private static List<Holder> holders(SpecCatalog catalog, ResourceKey pool) {
    List<Holder> holders = new ArrayList<>();
    for (Desired claim :
        catalog.page(Kinds.HOST_CLAIM.name(), pool.namespace(), "", Integer.MAX_VALUE)) {
      Optional.ofNullable(Kinds.HOST_CLAIM.readSpec(claim.spec()).network())
          .map(NetworkRequest::configured)
          .stream()
          .flatMap(network -> network.staticAddresses().stream())
          .filter(own -> pool.name().equals(own.pool()))
          .forEach(own -> holders.add(new Holder(claim.metadata().name(), own.address())));
    }
    return holders;
  }
}
