// Model-labelled: for each need, the templates that fit it and two ways of asking.
// Tune on the first of each pair, and only count the second. Both were known when the tasks' sentences were written.
const DRAW =
  /t2i|text_to_image(?!_to)|^image_(z_image(_turbo)?|qwen_image|qwen_Image_2512|ernie.*|hidream_o1.*|flux2)$|^flux(_schnell|1_krea|_dev)|_simple_example|^hidream_i1/;
const EDIT =
  /image_edit|_edit(_int8|_turbo_int8|_14B)?$|hidream_e1|kontext|nano_banana_pro$|gemini_image|seedream4|flux2$/;
const ANIMATE = /i2v|image_to_video|api_grok_video$|kling_v3_video|veo3|video_1_5/;
const FILM = /t2v|text_to_video|ti2v|veo3|api_grok_video$/;
const ENLARGE =
  /upscale_image|image_upscale|2k_upscaler|image_enhance|landscape_upscaler|illustration_upscale|image_fix/;
const TALK = /infinitetalk|s2v|talking_photo|ia2v|speech_to_video|avatar_video|id_lora|lip_sync/;
const MUSIC = /ace_step(?!_1_m2m)|minimax_music|sonilo|stable_audio/;
const ERASE = /eraser|flux_erase|fill_inpaint|inpainting_controlnet/;
const ANGLES = /multiple_(character|scene)_angles|character_sheet/;

const PAIRS = [
  [DRAW, "a cozy cabin in snowy woods at dusk, watercolor", "I need cover art for my fantasy novel"],
  [DRAW, "photorealistic portrait of an old fisherman", "draw a dragon sleeping on gold coins"],
  [
    /ideogram|qwen_image$|qwen_Image_2512$|ernie|qwen3_t2i|recraft_v4.*t2i/,
    "a poster where the lettering is spelled right",
    "a shop sign with readable words on it",
  ],
  [
    /turbo|schnell|fast|lite_t2i|klein/,
    "quick draft pictures on a weak graphics card",
    "the fastest way to get an image from a prompt",
  ],
  [EDIT, "put sunglasses on the dog in this picture", "make it winter in my holiday snapshot"],
  [EDIT, "merge two photos so both people stand together", "give him a beard and grey hair"],
  [/2511$|sofa_swap/, "see my sofa in leather instead of fabric", "what would this chair look like made of marble"],
  [ANIMATE, "make the waves in this painting move", "I have a still of my cat and want it to blink and stretch"],
  [FILM, "drone footage flying over a jungle, from a prompt", "ten seconds of a knight riding through fog"],
  [
    /r2v|reference_to_video|ref2v|kling_o3_i2v|omni_i2v|omni_image|reference_to_image/,
    "the same character across several scenes",
    "keep my mascot looking identical in every clip",
  ],
  [ANGLES, "this object from the back", "show this room from another viewpoint"],
  [ANGLES, "front, side and rear views of my hero", "a model sheet of my OC for animators"],
  [ENLARGE, "this jpeg is tiny and pixelated, I need to print it", "my scan is too low-res for a poster"],
  [ENLARGE, "restore my grandmother's faded old photograph", "fix a soft, out of focus picture"],
  [
    /video_upscale|video_enhance|gan_upscaler|starlight|astra2/,
    "get my 480p recording up to HD",
    "clean up grainy VHS footage",
  ],
  [/frame_interpolation/, "my clip is choppy, make it 60fps", "slow this video down without stutter"],
  [/birefnet/, "product on its own as a PNG with alpha", "knock out the backdrop behind this portrait"],
  [
    /video_background|green_screen/,
    "key me out of this video without a green screen",
    "drop everything behind the presenter in my footage",
  ],
  [
    /replace_background|switchx_video/,
    "put a beach behind the person in my video",
    "give my webcam recording a different backdrop",
  ],
  [ERASE, "take the tourists out of my vacation photo", "delete the power lines from this picture"],
  [/void_video/, "make a passer-by vanish from my footage", "remove the boom mic from a video"],
  [
    /inpaint_example|inpainting_controlnet|dall_e_2_inpaint/,
    "redraw only the area that I brush",
    "regenerate just the hand and leave the rest alone",
  ],
  [
    /expand_image/,
    "my photo is cropped too tight, invent the rest",
    "turn a square picture into a wide banner without stretching",
  ],
  [
    /vace_outpainting/,
    "make a vertical video widescreen by filling the sides",
    "show more around the edges of my clip",
  ],
  [/video_extend|video_extension/, "what happens next after my clip ends", "add five more seconds to this video"],
  [
    /flf2v|start_end|fun_inpaint|style_transition|key-frames/,
    "morph from one picture into another",
    "I have the opening and closing shots, fill in between",
  ],
  [
    /key-frames|contact_sheet/,
    "a video passing through six stills in order",
    "join several keyframes into one sequence",
  ],
  [TALK, "have this headshot read my script", "a virtual presenter for my training course"],
  [/lip_sync|infinitetalk/, "match the mouth in my video to new audio", "the lips are off from the new voice track"],
  [/video_translate/, "my tutorial video in Spanish", "dub my vlog into another language"],
  [
    /motion_control|wan_animate|scail2/,
    "my drawing should copy the moves of this TikTok",
    "act it out myself and have a cartoon perform it",
  ],
  [/wanmove|wan_ati/, "drag a path for the object to follow", "animate along a trajectory that I draw"],
  [/fun_camera/, "slow zoom and pan over a still", "control the camera movement of the shot"],
  [
    /character_replacement|character_swap|wan_animate/,
    "put me in place of the actor in this clip",
    "replace the dancer in the video with my avatar",
  ],
  [/video_edit|omni_v2v/, "make my footage look like claymation", "change day to night in this clip"],
  [MUSIC, "lo-fi background track for my stream", "compose a birthday ballad with vocals"],
  [/m2m/, "remix my track in another genre", "change the words of an existing song"],
  [/sound_effects|stable_audio|seed_audio1_0_t2a/, "footsteps on gravel for my game", "rain and thunder ambience"],
  [/text_to_speech|text_to_dialogue/, "narrator for my audiobook chapter", "turn my blog post into spoken audio"],
  [/text_to_dialogue/, "two hosts chatting for a podcast", "a conversation with several voices"],
  [/speech_to_speech/, "make my recording sound like someone else", "voice changer"],
  [/voice_isolation/, "get the traffic hum out of my interview recording", "pull the vocals from a noisy file"],
  [
    /image_to_model|image_to_3d|hunyuan3d-v2|rodin_gen2$/,
    "a printable figurine from my character art",
    "get this sneaker photo into Blender as an asset",
  ],
  [/text_to_model|text_to_3d/, "a low poly treasure chest for Unity from a prompt", "describe a prop and get a mesh"],
  [/multiview|mv_to/, "build a mesh from front, side and back photos", "3D from several pictures of one thing"],
  [/topology|retopo/, "my mesh has too many polygons", "clean quads for a messy sculpt"],
  [/uv/, "unwrap my model for texturing", "lay out UVs"],
  [/3d_part/, "break a 3D model into separate pieces", "split my mesh into components"],
  [
    /relight|light_migration|switchx_image/,
    "make this portrait look shot at golden hour",
    "the face is in shadow, light it like a studio",
  ],
  [/vto|outfit_combine/, "how would this dress look on me", "have the model wear our new hoodie"],
  [
    /product_placement|product_scene|product_swap|product_ad|flux2_fp8/,
    "put my perfume bottle in a lifestyle scene",
    "an advert featuring our drink can",
  ],
  [/color_illustration/, "colour in my inked comic page", "fill my black and white line drawing with colours"],
  [/image_to_real/, "what would this cartoon look like as a real person", "make my anime drawing photorealistic"],
  [
    /style_ref|style_transfer|redux|create_style|match_game/,
    "new pictures with the same look as my moodboard",
    "paint my photo in the manner of this artwork",
  ],
  [
    /canny(?!_to_video)|union_control|instantx_controlnet|controlnet_patch|any_control|depth_lora|large_depth/,
    "render my rough doodle as a finished picture",
    "a new person standing in exactly this pose",
  ],
  [/svg|vector/, "trace my logo so it scales without blur", "icons that I can open in Illustrator"],
  [
    /layered|layer_separation/,
    "pull this poster apart so I can move each element",
    "separate foreground and background like a PSD",
  ],
  [/segment/, "a mask of every car in the picture", "rotoscope the dog through the clip"],
  [/depth_estimation|lotus_depth/, "how far away is each pixel", "a z-buffer from my photo for parallax"],
  [/sdpose/, "stick figure skeleton from a photo", "track people's joints in a video"],
  [
    /^llm_|openrouter|anthropic|openai_chat|google_gemini$|bytedance_seed$/,
    "tell me what is in this picture",
    "write alt text for my photo",
  ],
  [
    /^llm_|openrouter|anthropic|openai_chat|google_gemini$|prompt_helper/,
    "improve my short prompt",
    "brainstorm slogans for a bakery",
  ],
  [/skin_enhancer/, "the face looks waxy and plastic", "add natural pores to an AI portrait"],
  [/360_lora/, "a skybox for VR", "wraparound equirectangular environment"],
  [/dieline/, "see my flat box template folded up", "packaging mockup"],
  [/logo/, "an animated intro of our logo", "make my wordmark furry"],
  [/systms_action/, "turn me into a collectible toy", "my dog as a plastic action figure"],
  [/gummy/, "a bear made of sugary candy", "cute animals that look like sour sweets"],
  [/exploded/, "show my gadget coming apart into its components, as a video", "exploded animation of a camera"],
  [/inflation/, "puff up the cat in my photo like a balloon", "make this car look inflated"],
  [/i2v_lora/, "hands squeezing the thing in my picture", "that squish effect on my photo"],
  [/miniature/, "an architect's scale model of my house", "blueprints from a photo of a building"],
  [/color_control/, "images that stick to our brand's palette", "generate art using only these exact colours"],
  [
    /alpha_t2v/,
    "generate a smoke overlay clip with transparency",
    "animated flames with an alpha channel from a prompt",
  ],
  [/splat/, "gaussian splat of this statue", "a splat from one picture"],
  [/moge/, "walk around inside my 360 photo as geometry", "convert a panorama into a 3D room"],
  [/car_product/, "a showroom video of my vehicle", "I sell used cars and want a slick clip from one photo"],
  [/all_in_one/, "which editing model is best on my picture, side by side", "compare several editors on one image"],
  [/match_game/, "sprites that fit the art of my platformer", "2D props for my game in a matching style"],
  [/illustration_lora/, "risograph or storybook style illustration", "a page in the look of a European comic"],
  [/storyboard/, "plan the shots as panels and then film them", "make a video out of a storyboard"],
  [/recomposer/, "adapt my flyer to an Instagram story size", "same banner design in different aspect ratios"],
  [
    /ic_lora|fun_control|(canny|depth)_to_video/,
    "a new video that follows the depth of my footage",
    "drive a generated clip with a pose sequence",
  ],
  [/basic_mask/, "learn how masks are combined", "tutorial on compositing with feathered masks"],
  [/basic_switch/, "how do I toggle between two inputs", "example of a switch"],
  [
    /veo3|kling2_6|vidu_q3|ltx2.*t2v|seedance.*(t2v|text_to)|h3_t2v|wan2_[67]_t2v/,
    "a video with its own sound and dialogue from a prompt",
    "generate a clip that comes with audio",
  ],
  [
    /^video_.*(i2v|image_to_video)|ltxv_image|image_to_video_wan/,
    "animate a picture locally, without paying",
    "free image to video on my own machine",
  ],
  [/llm_gemma4|google_gemini$|bytedance_seed$/, "summarise what happens in this video", "transcribe my audio file"],
  [ANIMATE, "a cinemagraph of this waterfall shot", "get the people in an old family photo to smile and wave"],
  [EDIT, "the sign in this image should say OPEN", "can you open her eyes, she blinked"],
  [EDIT, "my living room with green walls", "turn my selfie into a Pixar character"],
  [ENLARGE, "double the size of this render", "this thumbnail has hardly any pixels"],
  [ERASE, "my ex is in this photo and I don't want him there", "wipe the date stamp off this scan"],
  [TALK, "the Mona Lisa rapping to my mp3", "get my cartoon to deliver these lines"],
  [MUSIC, "something upbeat with guitars for my wedding slideshow", "epic trailer drums and choir"],
  [/sound_effects|stable_audio|seed_audio1_0_t2a/, "a whoosh for my transitions", "laser blasts and explosions audio"],
  [/text_to_speech/, "a British woman saying welcome aboard", "have these paragraphs read by a calm man"],
  [
    /image_to_model|image_to_3d|hunyuan3d-v2|rodin_gen2$/,
    "an STL of the toy in this picture",
    "I sketched a spaceship and want to spin it around in three dimensions",
  ],
  [DRAW, "a cyberpunk city street at night in the rain", "an astronaut riding a horse on the moon, oil on canvas"],
  [FILM, "a timelapse of clouds over mountains", "I have no pictures, only an idea for a short film"],
];

export const TUNING = PAIRS.map(([fitting, query]) => [query, fitting]);
export const CHECKING = PAIRS.map(([fitting, , query]) => [query, fitting]);
