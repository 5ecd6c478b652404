package dev.slipway.model.kinds.network;

import java.util.Map;

/**
 * How much of an AddressPool is in use.
 *
 * @param used how many of its addresses have a holder
 * @param free how many are left, counted up to 2147483647
 * @param holders the Machine that each used address was given to
 */
public record AddressPoolStatus(int used, int free, Map<String, String> holders) {}
