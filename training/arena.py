"""Training scenes with OpenArena's sounds at their own levels, mixed by the Quake 3 engine's rules.

Such engines are hard on a detector: ricochets, jumps and pickups are as loud as the gun, and as central.
"""

from compose import times
from library import SCENE_S, Library
from scene import Kind, Scene
from sound import RATE, gain

# The sound of firing, seconds between shots, and the sound of landing.
WEAPONS = [
    *[("machgf", 0.1, "machinegun/ric")] * 5,
    ("sshotf", 1.0, "machinegun/ric"),
    ("grenlf", 0.8, "rocklx"),
    ("rocklf", 0.8, "rocklx"),
    ("railgf", 1.5, "plasmx"),
    ("hyprbf", 0.1, "plasmx"),
]
BODY = r"player/(sarge|grism|major|gargoyle)/(jump|fall|pain|gasp)|player/(land|watr)"
EVENTS = r"_pkup|_health|tele(in|out)|jumppad|respawn|weapons/change|noammo|movers/|feedback/|gib|player/talk|hgrenb"
# The server's clock, to which hits are tied.
TICK_S = 0.05


class Arena:
    def __init__(self, library: Library) -> None:
        self.library, self.rng = library, library.rng
        self.scene = Scene(SCENE_S, with_voices=False)
        self.scene.importance = 1.5
        # Sounds start only where one of the mixer's blocks does.
        self.block_s = self.rng.choice([512 / 22050, 512 / 22050, 512 / 44100, 0.001])

    def play(self, pattern: str, time_s: float, kind: Kind, nearness: float = 1.0, pan: float = 0.0) -> None:
        sounds = self.library.named(f"^openarena.*({pattern})")
        sound = sounds[self.rng.integers(len(sounds))]
        decibels = sound.file_db - 8 - 20 * (1 - nearness)
        time_s = round(time_s / self.block_s) * self.block_s
        self.scene.play(sound, time_s + sound.onset / RATE, decibels, kind, max(-1.0, min(pan, 1.0)))

    def compose(self, combat: bool) -> Scene:
        rng, scene = self.rng, self.scene
        steps = rng.choice(["footsteps/step", "footsteps/step", "footsteps/boot", "footsteps/clank", "footsteps/"])
        for time_s in times(rng, 0.3, 0.36):
            if (time_s + scene.seconds * rng.random() / 20) % 5 < 3.5:
                self.play(steps, time_s, Kind.IMPACT)
        for time_s in times(rng, 0.7, 4):
            self.play(BODY, time_s, Kind.IMPACT)
        for time_s in times(rng, 1, 6):
            own = rng.random() < 0.5
            self.play(EVENTS, time_s, Kind.IMPACT, *((1, 0) if own else (rng.random(), rng.uniform(-1, 1))))
        if combat:
            self.add_fire()
        if rng.random() < 0.72:
            scene.mix += self.library.music(rng.choice(["", "openarena"])) * gain(rng.uniform(-34, -14))
        if rng.random() < 0.5:
            scene.mix += self.library.ambience() * gain(rng.uniform(-50, -28))
        if rng.random() < 0.3:
            scene.skip(rng.uniform(0, 20))
        scene.mix.clip(-1, 1, out=scene.mix)
        return scene

    def add_fire(self) -> None:
        rng = self.rng
        lag_s, jitter_s, keeps = rng.uniform(0.04, 0.16), rng.uniform(0.005, 0.022), rng.choice([0.6, 0.95])
        weapon, down_s, ready_s = WEAPONS[rng.integers(len(WEAPONS))], rng.uniform(0.3, 8), 0.0
        while down_s < SCENE_S - 1:
            if rng.random() > keeps:
                weapon = WEAPONS[rng.integers(len(WEAPONS))]
                self.play("weapons/change", down_s - 0.5, Kind.IMPACT)
            fire, interval_s, landing = weapon
            up_s = down_s + (rng.uniform(0.08, 0.4) if rng.random() < 0.35 else rng.uniform(0.3, 2))
            self.scene.pulls.append((down_s, up_s))
            nearness, pan, dry = rng.uniform(0.3, 1.2), rng.normal(0, 0.15), rng.random() < 0.08
            hit_s = rng.triangular(0, 1.4 * TICK_S, 2.2 * TICK_S) + (0 if "ric" in landing else rng.uniform(0, 0.9))
            shot_s = max(down_s, ready_s)
            while shot_s < up_s and not dry:
                self.play(fire, shot_s + lag_s + rng.uniform(0, jitter_s), Kind.SHOT)
                self.land(landing, shot_s + lag_s + hit_s + rng.uniform(0, jitter_s), min(nearness, 1), pan)
                ready_s = shot_s = shot_s + interval_s
            down_s = up_s + rng.uniform(0.25, 2.5)

    def land(self, landing: str, time_s: float, nearness: float, pan: float) -> None:
        if landing == "rocklx":
            self.play(landing, time_s, Kind.BLAST if nearness > 0.65 else Kind.UNCLEAR, nearness, pan)
            return
        self.play(landing, time_s, Kind.IMPACT, nearness, pan)
        if "ric" in landing and self.rng.random() < 0.4:
            self.play("buletby", time_s, Kind.IMPACT, self.rng.uniform(0.7, 1), self.rng.normal(0, 0.2))
