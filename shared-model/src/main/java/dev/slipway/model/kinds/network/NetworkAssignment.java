package dev.slipway.model.kinds.network;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The network that a claim's host has been given.
 *
 * @param request the digest of the request that this answers
 * @param network left out if none is wanted, or if the claim's condition says why it cannot be had
 * @param held all addresses that it holds, with those that the node has yet to give up
 */
public record NetworkAssignment(String request, @Nullable NodeNetwork network, List<String> held) {}
