// Model-labelled: requests in users' words, each with the gallery templates that fit it. They were written from the
// templates' titles alone, and kept from whoever tuned the ranking. Tuning on them would make their score worthless.
const TEXT_TO_IMAGE =
  /t2i|text_to_image$|text_to_image_9b|^image_(z_image(_turbo)?|qwen_image|qwen_Image_2512|qwen_image_2512.*|ernie_image.*|hidream_o1.*|flux2|anima_(base_v1|preview))$|^flux(_schnell|1_krea|_dev)|_simple_example|^hidream_i1|image_generation$|image_create$|nano_banana_pro$|api_flux2$/;
const IMAGE_EDIT =
  /image_edit|_edit(_int8|_turbo_int8|_14B)?$(?<!video_edit)|hidream_e1|kontext|nano_banana_pro$|seedream4|gemini_image|^image_flux2$/;
const TEXT_TO_VIDEO = /t2v|text_to_video|ti2v|api_grok_video$|kling_v3_video/;
const IMAGE_TO_VIDEO = /i2v|image_to_video|api_grok_video$|kling_v3_video|api_veo3|imagine_video/;
const REFERENCE_TO_VIDEO = /r2v|ref2v|reference_to_video|kling_o3_i2v/;
const FIRST_TO_LAST = /flf2v|start_end|fun_inpaint|style_transition|key-frames/;
const TALKING = /infinitetalk|s2v|talking_photo|ia2v|speech_to_video|avatar_video|id_lora|lip_sync/;
const MOTION = /motion_control|wan_animate|scail2|fun_control/;
const VIDEO_EDIT = /video_edit|omni_v2v/;
const UPSCALE_IMAGE =
  /upscale_image|image_upscale|2k_upscaler|image_enhance|landscape_upscaler|illustration_upscale|ai_image_fix/;
const UPSCALE_VIDEO = /video_upscale|video_enhance|gan_upscaler|starlight|astra2/;
const ERASE = /bria_eraser|flux_erase|flux_fill_inpaint|inpainting_controlnet|dall_e_2_inpaint/;
const STYLE = /style_reference|style_ref|style_transfer|redux|create_style|revision|match_game_art/;
const RELIGHT = /relight|light_migration|switchx/;
const ANGLES = /multiple_(character|scene)_angles|character_sheet|contact_sheet|car_product/;
const MUSIC = /ace_step(?!_1_m2m)|minimax_music|sonilo_t2m|stable_audio/;
const SPEECH = /text_to_speech|text_to_dialogue|seed_audio1_0_t2a/;
const IMAGE_TO_3D = /image_to_model|image_to_3d|hunyuan3d-v2\.1|api_rodin_gen2$|gaussian_splat/;
const LANGUAGE = /^llm_|openrouter|anthropic|openai_chat|google_gemini$|bytedance_seed$/;
const PRODUCT = /product_placement|product_scene|product_ad|flux2_fp8|product_swap/;
const either = (...patterns) => new RegExp(patterns.map(({ source }) => source).join("|"));

export const UNSEEN_REQUESTS = [
  ["draw me a castle on a cliff at dusk", TEXT_TO_IMAGE],
  ["I want a photorealistic portrait of an old sailor", either(TEXT_TO_IMAGE, /realistic_2k/)],
  ["a poster with readable lettering on it", either(TEXT_TO_IMAGE, /poster|graphic_design/)],
  ["fastest way to get a picture from a prompt", TEXT_TO_IMAGE],
  ["cute chibi character in japanese cartoon style", /anima_(base|preview)|newbieimage|illustration_lora/],
  ["an icon I can scale without losing quality", /svg|vector/],
  ["trace my png into vectors", /image_to_svg/],
  ["equirectangular skybox for my game", /360_lora/],
  ["artwork limited to my brand's palette", /color_control/],
  ["give the man in this photo a beard", IMAGE_EDIT],
  ["make it snow in my street photo", IMAGE_EDIT],
  ["fix a typo on the sign in this image", IMAGE_EDIT],
  ["put the two people from these photos in one picture", either(IMAGE_EDIT, /multi_inputs|api_flux2$/)],
  ["show my chair in leather instead of fabric", either(IMAGE_EDIT, /sofa_swap/)],
  ["replace the couch in my living room with this one", either(IMAGE_EDIT, /sofa_swap|product_placement/)],
  ["take the tourists out of my holiday photo", ERASE],
  ["remove the watermark from an image", ERASE],
  ["redraw only the hands and leave the rest", /flux_fill_inpaint|inpainting_controlnet|dall_e_2_inpaint/],
  ["my photo is cropped too tight, add more around it", /expand_image/],
  ["turn a square image into a banner by filling in the sides", /expand_image/],
  ["make a vertical video widescreen by generating the sides", /vace_outpainting/],
  ["delete a passing car from my footage", either(/void_video_inpainting/, VIDEO_EDIT)],
  ["product photo on a plain alpha channel", /birefnet_remove_background/],
  ["key out the backdrop behind me in a video", /remove_video_background|green_screen/],
  ["put a beach behind the speaker in this clip", /replace_background|switchx_video/],
  ["get this small jpeg ready for printing large", UPSCALE_IMAGE],
  ["restore a scratched old family photo", either(UPSCALE_IMAGE, /image_fix/)],
  ["add fine detail to a soft render", UPSCALE_IMAGE],
  ["make waxy faces look like real skin", /skin_enhancer/],
  ["bring my 480p clip up to 1080p", UPSCALE_VIDEO],
  ["clean up grainy vhs footage", UPSCALE_VIDEO],
  ["my video is choppy, fill in frames", /frame_interpolation/],
  ["convert 24 fps to 60", /frame_interpolation/],
  ["make this look like it was taken at golden hour", either(RELIGHT, IMAGE_EDIT)],
  ["copy the light from one portrait onto another", /light_migration/],
  ["paint in the manner of this artwork", STYLE],
  ["sprites that match my game's look", /match_game_art/],
  ["make my cartoon look like a real person", /image_to_real/],
  ["colour in my ink drawing", /color_illustration/],
  ["several variations of this picture", /quick_variations|redux|revision|photon_i2i/],
  [
    "keep the composition of this photo but change everything else",
    /depth(?!_estimation|_to_video)|canny(?!_to_video)|union_control|instantx_controlnet|controlnet_patch|any_control/,
  ],
  ["generate a person standing exactly like in my reference", /union_control|instantx_controlnet|any_control/],
  [
    "render my pencil sketch as a finished image",
    /canny(?!_to_video)|union_control|instantx_controlnet|controlnet_patch|any_control|color_illustration/,
  ],
  ["how far away each pixel is", /depth_estimation|lotus_depth/],
  ["openpose skeleton from a photo", /image_to_pose/],
  ["track everyone's joints in a video", /sdpose_multi_person_video/],
  ["make a mask of the dog", /image_segment/],
  ["rotoscope an actor through a shot", /video_segment|remove_video_background/],
  ["break a flat design into editable parts like a psd", /layered|layer_separation/],
  ["front, side and back views of my hero", either(ANGLES)],
  ["see this room from another viewpoint", ANGLES],
  ["a turnaround sheet for a character design", /character_sheet|multiple_character_angles/],
  ["keep one mascot consistent in different pictures", either(IMAGE_EDIT, ANGLES, /reference_to_image/)],
  ["how would this dress look on me", /vto|outfit_combine/],
  ["put my perfume bottle on a marble table", PRODUCT],
  ["an influencer holding my product", /product_swap|product_placement|speech_to_video/],
  ["mock up a box from its flat template", /dieline/],
  ["make my logo look like it is made of moss", /textured_logo|logo_texture/],
  ["animated logo intro", /logo_texture_animation/],
  ["resize an ad layout for other formats", /graphic_design_recomposer/],
  ["advertising shots of a car from one photo", /car_product/],
  ["a gadget coming apart into its components", /exploded_view/],
  ["commercial for sneakers from a single still", either(/photo_to_product_vid/, IMAGE_TO_VIDEO)],
  ["a five second clip of waves crashing", TEXT_TO_VIDEO],
  ["movie scene with dialogue and sound from a script", either(TEXT_TO_VIDEO, /script_video/)],
  ["video with a see-through background from a prompt", /alpha_t2v/],
  ["make the water in this painting move", IMAGE_TO_VIDEO],
  ["have grandma's portrait smile and blink", IMAGE_TO_VIDEO],
  ["morph from this image to that one", FIRST_TO_LAST],
  ["a transition between two stills", FIRST_TO_LAST],
  ["a video that passes through six pictures in order", /key-frames/],
  ["turn my storyboard into a film", /storyboard/],
  ["a new video starring the person in these photos", REFERENCE_TO_VIDEO],
  ["pan and zoom the camera over a still image", /fun_camera/],
  ["draw a path for an object to move along", /wan_ati|wanmove/],
  ["make a puppet copy my gestures from a webcam recording", MOTION],
  ["put my avatar in place of the actor in a tiktok", /character_replacement|character_swap|wan_animate/],
  ["restyle my footage as claymation", either(VIDEO_EDIT, /canny_to_video|depth_to_video|ic_lora|fun_control/)],
  ["change the shirt colour in a video", VIDEO_EDIT],
  ["what happens next after my clip ends", /video_extend|video_extension/],
  ["a presenter who reads my script to camera", TALKING],
  ["match mouth movements to a new voice track", /lip_sync|infinitetalk/],
  ["dub my video into spanish", /video_translate/],
  ["make my cat photo sing this recording", TALKING],
  ["lofi background track with no vocals", MUSIC],
  ["a rock anthem about my dog", MUSIC],
  ["remix an existing song in another genre", /m2m_editing/],
  ["footsteps on gravel for my game", /sound_effects|stable_audio|seed_audio1_0_t2a/],
  ["audiobook narration of this chapter", SPEECH],
  ["a podcast conversation between two voices", /text_to_dialogue/],
  ["make my recording sound like someone else", /speech_to_speech/],
  ["strip the traffic hum from my interview", /voice_isolation/],
  ["a figurine I can print from this drawing", IMAGE_TO_3D],
  ["game prop mesh of a treasure chest from words", /text_to_model|text_to_3d/],
  ["reconstruct an object from photos of all its sides", /multiview_to_model|mv_to_model/],
  ["reduce the polygon count of my model", /topology|retopo/],
  ["unwrap uvs", /uv$/],
  ["improve my prompt before generating", either(LANGUAGE, /prompt_helper/)],
  ["write alt text for this picture", LANGUAGE],
  ["how do I choose between two branches of a graph", /switch_node/],
];
