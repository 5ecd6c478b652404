/**
 * Minimal fakes of servers and clusters. They speak the real protocols, and run by the thousand.
 */
@NullMarked
package dev.slipway.bench.light;

import org.jspecify.annotations.NullMarked;
