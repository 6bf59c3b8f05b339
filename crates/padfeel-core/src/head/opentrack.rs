//! OpenTrack's "UDP over network" packets.

use super::Pose;

/// The pose in a packet of six little-endian doubles: a position, then yaw, pitch and roll in degrees.
///
/// The position is left out: a desktop player's menu does not move as they lean.
pub fn parse_opentrack(packet: &[u8]) -> Option<Pose> {
    let (fields, []) = packet.as_chunks::<8>() else { return None };
    let fields = <[[u8; 8]; 6]>::try_from(fields).ok()?.map(f64::from_le_bytes);
    let [.., yaw, pitch, roll] = fields.map(|degrees| (degrees % 360.0).to_radians() as f32);
    fields.iter().all(|field| field.is_finite()).then(|| Pose::from_angles(yaw, pitch, roll))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn packet(fields: [f64; 6]) -> Vec<u8> {
        fields.iter().flat_map(|field| field.to_le_bytes()).collect()
    }

    #[test]
    fn the_last_three_fields_are_the_angles() {
        let [yaw, pitch, roll] = [30f64, -10.0, 5.0].map(|degrees| degrees.to_radians() as f32);
        let pose = parse_opentrack(&packet([1.0, 2.0, 3.0, 30.0, -10.0, 5.0]));
        assert_eq!(pose, Some(Pose::from_angles(yaw, pitch, roll)));
    }

    #[test]
    fn a_packet_with_nan_or_infinity_is_dropped() {
        assert_eq!(parse_opentrack(&packet([f64::NAN, 0.0, 0.0, 0.0, 0.0, 0.0])), None);
        assert_eq!(parse_opentrack(&packet([0.0, 0.0, 0.0, f64::INFINITY, 0.0, 0.0])), None);
    }

    proptest! {
        #[test]
        fn any_bytes_give_a_valid_pose_or_none(bytes in prop::collection::vec(any::<u8>(), 48..100)) {
            for length in 0..=bytes.len() {
                let pose = parse_opentrack(&bytes[..length]);
                prop_assert!(pose.is_none_or(|pose| length == 48 && pose.is_valid()));
            }
        }
    }
}
