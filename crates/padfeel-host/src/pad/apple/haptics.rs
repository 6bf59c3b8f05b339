//! Core Haptics' calls. When to open, start and replace the engine is `padfeel_haptics::lifecycle`'s business.

use std::collections::VecDeque;
use std::ptr;

use block2::RcBlock;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2::{AnyThread, Message, msg_send};
use objc2_core_haptics::{
    CHHapticDynamicParameterIDHapticIntensityControl, CHHapticEngine, CHHapticEngineStoppedReason,
    CHHapticEvent, CHHapticEventParameter, CHHapticEventParameterIDHapticIntensity,
    CHHapticEventParameterIDHapticSharpness, CHHapticEventTypeHapticContinuous,
    CHHapticEventTypeHapticTransient, CHHapticParameterCurve, CHHapticParameterCurveControlPoint,
    CHHapticPattern, CHHapticPatternPlayer, CHHapticTimeImmediate,
};
use objc2_foundation::NSArray;
use objc2_game_controller::{GCController, GCHapticsLocalityDefault};
use padfeel_haptics::lifecycle::{Driver, Failure, Signals};
use padfeel_haptics::{HapticCommand, Pulse};

/// More than can overlap: a body lasts a second at most.
const KEPT_PLAYERS: usize = 32;

/// One controller's haptics. The default has none.
#[derive(Default)]
pub(super) struct CoreHaptics {
    controller: Option<Retained<GCController>>,
    name: String,
}

// SAFETY: a controller may be retained, released and asked for its haptics from any thread.
unsafe impl Send for CoreHaptics {}

impl CoreHaptics {
    pub fn of(controller: &GCController, name: &str) -> Self {
        Self { controller: Some(controller.retain()), name: name.to_owned() }
    }
}

pub(super) struct Engine {
    engine: Retained<CHHapticEngine>,
    /// The latest pulses' players, for stopping them.
    players: VecDeque<Retained<ProtocolObject<dyn CHHapticPatternPlayer>>>,
}

impl Driver for CoreHaptics {
    type Engine = Engine;

    fn name(&self) -> String {
        self.name.clone()
    }

    fn open(&mut self, signals: Signals) -> Result<Engine, Failure> {
        let on_reset = signals.clone();
        let on_reset = RcBlock::new(move || on_reset.reset());
        let on_stop = RcBlock::new(move |reason| signals.stopped(reason_text(reason)));
        // SAFETY: the message has this signature; the bindings leave it out on macOS. The engine copies the
        // blocks, and what they hold may be used from any thread.
        autoreleasepool(|_| unsafe {
            let haptics = self.controller.as_ref().and_then(|pad| pad.haptics()).ok_or(Failure::NoHaptics)?;
            let engine: Option<Retained<CHHapticEngine>> =
                msg_send![&haptics, createEngineWithLocality: GCHapticsLocalityDefault];
            let engine = engine.ok_or(Failure::NoEngine)?;
            // An idle engine would otherwise keep a stream open on the radio link.
            engine.setAutoShutdownEnabled(true);
            engine.setResetHandler(RcBlock::as_ptr(&on_reset));
            engine.setStoppedHandler(RcBlock::as_ptr(&on_stop));
            Ok(Engine { engine, players: VecDeque::new() })
        })
    }

    fn start(&mut self, Engine { engine, .. }: &mut Engine) -> Result<(), Failure> {
        autoreleasepool(|_| {
            // SAFETY: the engine is used from this thread alone.
            unsafe { engine.startAndReturnError() }.map_err(|error| Failure::Start(error.to_string()))
        })
    }

    fn play(
        &mut self,
        Engine { engine, players }: &mut Engine,
        command: &HapticCommand,
    ) -> Result<(), Failure> {
        // SAFETY: the engine and its players are used from this thread alone.
        autoreleasepool(|_| unsafe {
            let HapticCommand::Pulse { pulse, hold_s, .. } = *command else {
                for player in players.drain(..) {
                    let _over_already = player.stopAtTime_error(CHHapticTimeImmediate);
                }
                return Ok(());
            };
            let pattern = pattern(pulse, hold_s).ok_or(Failure::Pattern)?;
            let player = engine.createPlayerWithPattern_error(&pattern).map_err(|_| Failure::Play)?;
            player.startAtTime_error(CHHapticTimeImmediate).map_err(|_| Failure::Play)?;
            players.truncate(KEPT_PLAYERS - 1);
            players.push_front(player);
            Ok(())
        })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the handler is optional.
        autoreleasepool(|_| unsafe { self.engine.stopWithCompletionHandler(ptr::null_mut()) });
    }
}

/// A transient, over a dull continuous event where the pulse is held or has a body.
fn pattern(pulse: Pulse, hold_s: f32) -> Option<Retained<CHHapticPattern>> {
    // SAFETY: these only make plain value objects, from the framework's own constants.
    unsafe {
        let event = |kind, sharpness, length_s: f32| {
            let parameters = [
                (CHHapticEventParameterIDHapticIntensity, pulse.intensity),
                (CHHapticEventParameterIDHapticSharpness, sharpness),
            ]
            .map(|(id, value)| {
                CHHapticEventParameter::initWithParameterID_value(CHHapticEventParameter::alloc(), id, value)
            });
            CHHapticEvent::initWithEventType_parameters_relativeTime_duration(
                CHHapticEvent::alloc(),
                kind,
                &NSArray::from_retained_slice(&parameters),
                0.0,
                length_s.into(),
            )
        };
        let mut events = vec![event(CHHapticEventTypeHapticTransient, pulse.sharpness, 0.0)];
        let mut curves = Vec::new();
        let length_s = hold_s + pulse.body_s;
        if length_s > 0.0 {
            events.push(event(CHHapticEventTypeHapticContinuous, pulse.sharpness / 2.0, length_s));
        }
        if pulse.body_s > 0.0 {
            let fade = [(0.0, 1.0), (pulse.body_s, 0.0)].map(|(time_s, level)| {
                let point = CHHapticParameterCurveControlPoint::alloc();
                CHHapticParameterCurveControlPoint::initWithRelativeTime_value(point, time_s.into(), level)
            });
            curves.push(CHHapticParameterCurve::initWithParameterID_controlPoints_relativeTime(
                CHHapticParameterCurve::alloc(),
                CHHapticDynamicParameterIDHapticIntensityControl,
                &NSArray::from_retained_slice(&fade),
                hold_s.into(),
            ));
        }
        let (events, curves) = (NSArray::from_retained_slice(&events), NSArray::from_retained_slice(&curves));
        CHHapticPattern::initWithEvents_parameterCurves_error(CHHapticPattern::alloc(), &events, &curves).ok()
    }
}

fn reason_text(reason: CHHapticEngineStoppedReason) -> &'static str {
    match reason {
        CHHapticEngineStoppedReason::AudioSessionInterrupt => "audio interrupted",
        CHHapticEngineStoppedReason::ApplicationSuspended => "app suspended",
        CHHapticEngineStoppedReason::IdleTimeout => "idle",
        CHHapticEngineStoppedReason::NotifyWhenFinished => "finished",
        CHHapticEngineStoppedReason::EngineDestroyed => "destroyed",
        CHHapticEngineStoppedReason::GameControllerDisconnect => "controller disconnected",
        _ => "system error",
    }
}
