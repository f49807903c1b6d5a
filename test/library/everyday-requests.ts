// Model-labelled requests, written without sight of the tasks' words, each with the templates that would fit it.
const T2I =
  /t2i|text_to_image|^image_(z_image(_turbo)?|flux2|flux2_fp8|qwen_image|qwen_Image_2512|ernie_image(_turbo)?|hidream_o1(_dev)?|anima_(base_v1|preview))$|flux_schnell|flux1_krea|flux_dev_check|simple_example|hidream_i1|image_create|image_generation|2steps_lora|sdxl_refiner/;
const EDIT =
  /^(?!.*video_edit).*(image_edit|_edit_|_edit$|editing_image|hidream_e1|kontext|nano_banana_pro|gemini_image|seedream4)/;
const T2V = /t2v|text_to_video|api_veo3|api_grok_video$|kling_v3_video|ti2v/;
const I2V = /i2v|image_to_video|ti2v|api_grok_video$|imagine_video|kling_v3_video/;
const FRAMES = /flf2v|start_end|fun_inpaint|key-frames/;
const VIDEO_EDIT = /video_edit|v2v/;
const UPSCALE = /^(?!.*video).*(upscale|image_enhance|image_fix)/;
const VIDEO_UPSCALE = /video_upscale|video_enhance|starlight|astra|gan_upscaler/;
const ERASE = /eraser|erase_image|inpaint_example|2_inpaint|inpainting_controlnet/;
const CONTROL = /controlnet|canny_model|depth_lora|control_lora|control_to_image|large_depth/;
const STYLE = /style_ref|style_transfer|redux|create_style|sdxl_revision/;
const MUSIC = /music|ace_step|t2m|stable_audio/;
const TALK = /talking|s2v|infinitetalk|ia2v|speech_to_video|avatar|lip_sync|id_lora/;
const TO_MESH = /image_to_model|image_to_3d|hunyuan3d-v2|rodin_gen2|gaussian_splat/;
const LLM = /^llm_|openrouter|anthropic|openai_chat|api_google_gemini$|api_bytedance_seed$/;
const SWAP = /character_replacement|character_swap|wan_animate|motion_control/;
const RELIGHT = /relight|light_migration/;
const or = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

export const EVERYDAY: [string, RegExp][] = [
  ["a watercolor of a harbor at dawn", T2I],
  ["draw me a dragon guarding a library", T2I],
  ["I need cover art for my fantasy novel", T2I],
  ["a desktop wallpaper with mountains", T2I],
  ["photorealistic portrait of an old fisherman", T2I],
  ["an anime girl with a red umbrella", T2I],
  ["a birthday card with readable lettering", T2I],
  ["concept art of a spaceship hangar", T2I],
  ["give the man in this picture a beard", EDIT],
  ["change the sky to a sunset", EDIT],
  ["make it winter in my photo", EDIT],
  ["put a party hat on my dog", EDIT],
  ["merge two photos so both people stand together", or(EDIT, /multi_inputs/)],
  ["fix the spelling on this sign", EDIT],
  ["recolor the car to blue", EDIT],
  ["get rid of the tourists behind us", or(ERASE, EDIT)],
  ["wipe the power lines from my photo", or(ERASE, EDIT)],
  ["repaint only the masked area", ERASE],
  ["delete the watermark in the corner", or(ERASE, EDIT)],
  ["show more of the scene on both sides of this photo", /expand_image/],
  ["uncrop my picture", /expand_image/],
  ["widen my vertical clip to 16:9", /vace_outpainting/],
  ["this scan is too small to print", UPSCALE],
  ["sharpen a blurry photo", UPSCALE],
  ["4x bigger without losing detail", UPSCALE],
  ["get rid of the jpeg artifacts", UPSCALE],
  ["bring my old VHS footage up to HD", VIDEO_UPSCALE],
  ["make this video 4k", VIDEO_UPSCALE],
  ["my clip is choppy, make it 60 fps", /frame_interpolation/],
  ["slow motion from ordinary footage", /frame_interpolation/],
  ["a transparent png of my product", /birefnet|image_segment/],
  ["isolate the subject from the backdrop", /birefnet|image_segment/],
  ["key out the background of this clip", /video_background|green_screen|video_replace_background/],
  ["put me on a beach in this video", or(VIDEO_EDIT, /video_replace_background/)],
  ["select every chair in the picture as a mask", /image_segment/],
  ["track a person through a video and mask them", /video_segment/],
  ["get a skeleton from this photo of a dancer", /image_to_pose/],
  ["how far away is each pixel", /depth_estimation|lotus_depth/],
  ["a height map from a photo", /depth_estimation|lotus_depth/],
  ["a new picture with the same pose as this one", CONTROL],
  ["render my sketch as a finished painting", or(CONTROL, EDIT, /color_illustration/)],
  ["follow the edges of this line drawing", or(CONTROL, /color_illustration/)],
  ["color in my line art", /color_illustration/],
  ["paint something new in the style of this picture", STYLE],
  ["more pictures like this one", or(STYLE, /variations/)],
  ["turn this cartoon into a real photograph", or(EDIT, /image_to_real/)],
  ["light the face from the left", RELIGHT],
  ["match the lighting of one portrait to another", RELIGHT],
  ["see how this dress looks on her", /vto|outfit/],
  ["her skin looks like plastic", /skin_enhancer/],
  ["front, side and back views of my character", /character_angles|character_sheet/],
  ["the same room from another camera position", /scene_angles|character_angles/],
  ["an advert for my bottle of perfume", /product/],
  ["a mockup of my box from its flat template", /dieline/],
  ["separate this poster into editable layers", /layer/],
  ["an icon as a scalable vector", /svg|vector/],
  ["trace my logo into an svg", /image_to_svg/],
  ["a 360 degree skybox", /360/],
  ["me as a collectible figurine", /miniature/],
  ["a short film of waves breaking on rocks", T2V],
  ["drone shot flying over a jungle", T2V],
  ["b-roll of a busy city at night", T2V],
  ["a five second clip of a cat playing piano", T2V],
  ["bring this old photo to life", I2V],
  ["make the clouds move in my painting", I2V],
  ["start a video from this frame", I2V],
  ["morph from one picture into another", or(FRAMES, /transition/)],
  ["I have the opening and the closing shot, fill in between", FRAMES],
  ["continue my clip for a few more seconds", /video_exten/],
  ["restyle my footage as claymation", or(VIDEO_EDIT, /_to_video$|fun_control|ic_lora/)],
  ["take the passer-by out of this video", or(VIDEO_EDIT, /video_inpainting/)],
  ["have my drawing copy this dance", or(SWAP, /fun_control/)],
  ["replace the actor with my character", SWAP],
  ["orbit the camera around the subject", /fun_camera/],
  ["move the boat along a path that I draw", /wanmove|wan_ati/],
  ["have this face read out my recording", TALK],
  ["match the mouth to a new voice track", TALK],
  ["a virtual presenter for my course", TALK],
  ["dub my tutorial into Spanish", /video_translate/],
  ["a video with the person from these reference photos", /r2v|ref2v|reference_to_video/],
  ["lo-fi beats to study to", MUSIC],
  ["a country ballad with my own lyrics", MUSIC],
  ["an orchestral score for a trailer", MUSIC],
  ["remix this track in another genre", /m2m/],
  ["footsteps on gravel", /sound_effects|stable_audio|seed_audio/],
  ["the sound of a door creaking", /sound_effects|stable_audio|seed_audio/],
  ["read this paragraph aloud", /text_to_speech|text_to_dialogue|seed_audio/],
  ["a narrator for my audiobook", /text_to_speech|text_to_dialogue|seed_audio/],
  ["two hosts having a conversation", /text_to_dialogue|seed_audio/],
  ["make my voice sound like someone else", /speech_to_speech/],
  ["clean the background noise from my interview", /voice_isolation/],
  ["something I can 3D print from this photo", TO_MESH],
  ["a game asset from my concept drawing", TO_MESH],
  ["a 3d model of a treasure chest", /text_to_model|text_to_3d/],
  ["build a mesh from several views", /multiview|mv_to/],
  ["reduce the polygon count of my model", /topo/],
  ["unwrap the UVs", /2uv|retopo_uv/],
  ["write a caption for this image", LLM],
  ["improve my prompt", or(LLM, /prompt_helper/)],
  ["what breed is the dog in this photo", LLM],
];
