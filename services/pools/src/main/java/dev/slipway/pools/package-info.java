/**
 * The MachinePool controller: it reads a pool's resources, runs the planner, requests Machines and
 * Rollouts, and reports.
 */
@NullMarked
package dev.slipway.pools;

import org.jspecify.annotations.NullMarked;
